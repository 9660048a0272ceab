"""The default classifier: our network and, where it hesitates, the six WLD regions, trusted less where covered."""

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
PLAIN_LEAD = 0.2  # of the likeliest label's probability over the next; further evidence seldom overturns more
DOUBTED = 0.4  # a smaller covered share is not worth a second look


def _averager(*parts: tuple[slice, slice]) -> np.ndarray:
    """The matrix that takes the cells of the network's grid, row by row, to their mean over each part."""
    weights = np.zeros((len(parts), GRID, GRID), np.float32)
    for grid, part in zip(weights, parts, strict=True):
        grid[part] = 1 / grid[part].size
    return weights.reshape(len(parts), -1)


# The six regions; the eyes and the halves of the mouth; and the face without its surroundings.
REGIONS = _averager(*(np.s_[top:bottom, left : left + 2] for top, bottom in ((1, 4), (4, 8)) for left in (1, 3, 5)))
QUARTERS = _averager(np.s_[2:4, 2:3], np.s_[2:4, 5:6], np.s_[5:7, 2:4], np.s_[5:7, 4:6])
INNER = _averager(np.s_[2:7, 2:6])


class DefaultClassifier:
    """Judges a face's expression, and what is covered of it, unless the site chose one of the theses' methods."""

    def __init__(self, network: Network, regions: Regions) -> None:
        self._network, self._regions = network, regions

    def judge(self, grey: np.ndarray, landmarks: np.ndarray, steady: bool) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each label, and the covered share of each of QUARTERS."""
        picture = network_input(face := framed(grey, landmarks))
        logits, cells = self._ask(picture)
        *_, second, first = sorted((probabilities := softmax(logits)).tolist())
        if first - second < PLAIN_LEAD:
            if steady:
                mirrored_logits, mirrored_cells = self._ask(np.ascontiguousarray(picture[:, ::-1]))
                logits, cells = (logits + mirrored_logits) / 2, (cells + mirrored_cells[:, ::-1]) / 2
            probabilities = self._with_regions(logits, REGIONS @ cells.ravel(), normalised(grey, landmarks))
        return probabilities, self._less_shadows(face, QUARTERS @ cells.ravel())

    def _with_regions(self, logits: np.ndarray, hidden: np.ndarray, face: np.ndarray) -> np.ndarray:
        """The network's evidence joined with each region's. `hidden` is the covered share of each region."""
        sources = np.vstack([softmax(logits), self._regions.by_region(face)])
        trust = np.array([1 - NETWORK_DISCOUNT * hidden.mean(), *(REGION_TRUST * (1 - hidden))])
        return pignistic(*combine(sources, trust))

    def _less_shadows(self, face: np.ndarray, covered: np.ndarray) -> np.ndarray:
        """The covered shares, less those that are only shade.

        A dark quarter is covered only if it still is once the shadows are lifted.
        """
        if covered.max() <= DOUBTED:
            return covered
        levels = cv2.resize(face, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()
        in_doubt = (covered > DOUBTED) & (QUARTERS @ levels < INNER @ levels)
        if not in_doubt.any():
            return covered
        lifted = QUARTERS @ self._ask(network_input(cv2.equalizeHist(face)))[1].ravel()
        return np.where(in_doubt, np.minimum(covered, lifted), covered)

    def _ask(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The labels' logits, and for each cell the probability that it is covered."""
        output = self._network(picture)
        return output[: len(LABELS)], (1 + np.tanh(output[len(LABELS) :].reshape(GRID, GRID) / 2)) / 2
