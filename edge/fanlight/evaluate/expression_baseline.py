"""The yardstick for the theses' methods: plain WLD + HOG of the whole face, and an SVM that knows only bare faces."""

from collections.abc import Callable

import numpy as np
from sklearn.svm import SVC

from fanlight.core.labels import LABELS
from fanlight.expression.classifier import learnable
from fanlight.features.fusion import joined, unit
from fanlight.features.hog import hog
from fanlight.features.wld import wld

PENALTY = 10


def _describe(face: np.ndarray) -> np.ndarray:
    return joined(unit(np.sqrt(wld(face).ravel())), unit(hog(face).ravel()))


def fit_baseline(faces: np.ndarray, labels: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Fit the plain SVM. It gives no probabilities, only a 1 for its choice."""
    kept = np.isin(labels, learnable(labels))
    vectors = np.array([_describe(face) for face in faces[kept]])
    machine = SVC(C=PENALTY, kernel="precomputed").fit(vectors @ vectors.T, labels[kept])
    return lambda face: np.eye(len(LABELS))[machine.predict([vectors @ _describe(face)])[0]]
