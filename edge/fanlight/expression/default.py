"""The default classifier: our network and the six WLD regions, each trusted less for what is covered of it."""

import cv2
import numpy as np

from fanlight.core.labels import LABELS
from fanlight.core.network import Network
from fanlight.expression.calibration import softmax
from fanlight.expression.dempster import combine, pignistic
from fanlight.expression.framing import GRID, framed, network_input
from fanlight.expression.preprocess import normalised
from fanlight.expression.regions import Regions

# Chosen on training faces that the network never saw. It learned on covered faces, so a cover costs it little trust.
NETWORK_DISCOUNT, REGION_TRUST = 0.1, 0.2
# In the network's grid: the six regions, and the eyes and the halves of the mouth.
REGIONS = [np.s_[top:bottom, left : left + 2] for top, bottom in ((1, 4), (4, 8)) for left in (1, 3, 5)]
QUARTERS = [np.s_[2:4, 2:3], np.s_[2:4, 5:6], np.s_[5:7, 2:4], np.s_[5:7, 4:6]]
INNER = np.s_[2:7, 2:6]
DOUBTED = 0.4  # a smaller covered share is not worth a second look


def _by_quarter(cells: np.ndarray) -> np.ndarray:
    return np.array([cells[part].mean() for part in QUARTERS])


class Default:
    """Judges a face's expression, and what is covered of it, unless the site chose one of the theses' methods."""

    def __init__(self, network: Network, regions: Regions) -> None:
        self._network, self._regions = network, regions

    def judge(self, grey: np.ndarray, landmarks: np.ndarray, steady: bool) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each label, and the covered share of each of QUARTERS."""
        picture = network_input(face := framed(grey, landmarks))
        logits, cells = self._ask(picture)
        if steady:
            mirrored_logits, mirrored_cells = self._ask(np.ascontiguousarray(picture[:, ::-1]))
            logits, cells = (logits + mirrored_logits) / 2, (cells + mirrored_cells[:, ::-1]) / 2
        hidden = np.array([cells[region].mean() for region in REGIONS])
        sources = np.vstack([softmax(logits), self._regions.by_region(normalised(grey, landmarks))])
        trust = np.array([1 - NETWORK_DISCOUNT * hidden.mean(), *(REGION_TRUST * (1 - hidden))])
        return pignistic(*combine(sources, trust)), self._less_shadows(face, _by_quarter(cells))

    def _less_shadows(self, face: np.ndarray, covered: np.ndarray) -> np.ndarray:
        """Shade passes for a cover. So a dark quarter is covered only if it still is once the shadows are lifted."""
        levels = cv2.resize(face, (GRID, GRID), interpolation=cv2.INTER_AREA)
        in_doubt = (covered > DOUBTED) & (_by_quarter(levels) < levels[INNER].mean())
        if not in_doubt.any():
            return covered
        lifted = _by_quarter(self._ask(network_input(cv2.equalizeHist(face)))[1])
        return np.where(in_doubt, np.minimum(covered, lifted), covered)

    def _ask(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The labels' logits, and for each cell the probability that it is covered."""
        output = self._network(picture)
        return output[: len(LABELS)], (1 + np.tanh(output[len(LABELS) :].reshape(GRID, GRID) / 2)) / 2
