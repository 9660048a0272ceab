"""Reads a face with the default classifier or a thesis's, and says what is covered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fanlight.core.labels import LABELS
from fanlight.core.network import Network
from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.default import DefaultClassifier
from fanlight.expression.preprocess import normalised
from fanlight.expression.regions import Regions
from fanlight.features.occlusion import covered

SURE = 0.6  # below this probability, the answer is "unsure"
COVERED = 0.5
# Round each eye and each half of the mouth, in a thesis's 128 x 104 face.
QUARTERS = [
    np.s_[top:bottom, left:right] for top, bottom in ((30, 50), (80, 104)) for left, right in ((14, 44), (60, 90))
]


@dataclass(frozen=True, eq=False)
class Reading:
    """What a face shows, and what is covered of it."""

    probabilities: np.ndarray  # of each of LABELS
    quarters: np.ndarray  # the covered share of the left and right eye, then of the left and right of the mouth

    @classmethod
    def of_several(cls, readings: Sequence["Reading"], weights: Sequence[float]) -> Self:
        """The mean of several readings. The faces of one walk are not independent evidence."""
        return cls(
            np.average([each.probabilities for each in readings], axis=0, weights=weights),
            np.average([each.quarters for each in readings], axis=0, weights=weights),
        )

    @property
    def label(self) -> str:
        return LABELS[self.probabilities.argmax()]

    @property
    def confidence(self) -> float:
        return float(self.probabilities.max())

    @property
    def expression(self) -> str | None:
        return self.label if self.confidence >= SURE else None

    @property
    def covered(self) -> tuple[str, ...]:
        """The names of the covered parts.

        Left and right are the picture's, and are named for what a cover right across the face does not explain.
        """
        rows = (self.quarters.reshape(2, 2) > COVERED).tolist()
        found = [*map(all, rows), *(any(row[side] for row in rows if not all(row)) for side in (0, 1))]
        return tuple(part for part, is_found in zip(("eyes", "mouth", "left", "right"), found, strict=True) if is_found)


class Reader:
    """Reads expressions by one method.

    A thesis's method takes what the site has trained. The default was calibrated on what ships, and keeps to it.
    """

    def __init__(
        self,
        method: str,
        network: Callable[[str], Network],
        shipped: Callable[[str], Arrays],
        own: Callable[[str], Arrays],
    ) -> None:
        self._method: DefaultClassifier | Classifier
        if method == "default":
            self._method = DefaultClassifier(network("expression"), Regions(shipped("expression-regions")))
        else:
            from fanlight.expression.methods import METHODS  # which most doors never need

            self._method = METHODS[method](own(f"expression-{method}"))

    def read(self, grey: np.ndarray, landmarks: np.ndarray, steady: bool = True) -> Reading:
        """Read one face.

        `steady` settles a doubt with the mirror image, for a face that will not be averaged with others.
        """
        if isinstance(self._method, DefaultClassifier):
            return Reading(*self._method.judge(grey, landmarks, steady))
        face = normalised(grey, landmarks)
        hidden = covered(face)
        return Reading(self._method.probabilities(face), np.array([hidden[part].mean() for part in QUARTERS]))
