"""The one interface of the theses' classifiers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from fanlight.core.errors import FanlightError
from fanlight.core.labels import LABELS
from fanlight.expression.training_set import TrainingSet

MIN_FACES = 3  # faces of one label; with fewer, none can be held out to calibrate on

Arrays = dict[str, np.ndarray]


def learnable(labels: Sequence[int] | np.ndarray) -> np.ndarray:
    """The labels that have enough faces."""
    known = np.flatnonzero(np.bincount(np.asarray(labels, int)) >= MIN_FACES)
    if len(known) < 2:
        raise FanlightError(f"Training needs at least two expressions with {MIN_FACES} or more faces each")
    return known


class Classifier(ABC):
    """The base of the theses' expression classifiers.

    Faces are those of `preprocess.normalised`, and a label is a place in LABELS.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._known = arrays["labels"].astype(int)

    @classmethod
    def fit(
        cls,
        faces: Sequence[np.ndarray] | np.ndarray,
        labels: Sequence[int] | np.ndarray,
        people: Sequence[str] | np.ndarray,
    ) -> Self:
        """Learn from labelled faces. A label with too few faces is left out, and its probability is then always 0."""
        known = learnable(labels)
        kept = np.isin(labels, known)
        training_set = TrainingSet.of(
            np.asarray(faces)[kept], np.searchsorted(known, np.asarray(labels)[kept]), np.asarray(people)[kept]
        )
        arrays = cls._learn(training_set) | {"labels": known}
        return cls({name: np.asarray(array, np.float32) for name, array in arrays.items()})

    def probabilities(self, face: np.ndarray) -> np.ndarray:
        """A face's probability for each of LABELS. They sum to 1."""
        return self._for_all_labels(self._judge(face))

    def _for_all_labels(self, of_known: np.ndarray) -> np.ndarray:
        every = np.zeros((*of_known.shape[:-1], len(LABELS)))
        every[..., self._known] = of_known
        return every

    @classmethod
    @abstractmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        """The parameters, for the labels that the training set holds."""

    @abstractmethod
    def _judge(self, face: np.ndarray) -> np.ndarray:
        """The probabilities of those labels."""
