"""A linear SVM for each label against the rest, with a sigmoid from its output to a probability (Platt)."""

import numpy as np

from fanlight.expression.classifier import Arrays
from fanlight.expression.training_set import TrainingSet

COMPONENTS = 400
MAX_FOR_AXES = 12_000  # faces
PENALTY = 1.0  # the SVM's C, for vectors of spread 1


def _planes(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.svm import LinearSVC

    machines = [LinearSVC(C=PENALTY, dual=False, tol=1e-2).fit(points, labels == label) for label in np.unique(labels)]
    return np.array([each.coef_[0] for each in machines]), np.array([each.intercept_[0] for each in machines])


def fit_svm(vectors: np.ndarray, training_set: TrainingSet) -> Arrays:
    """Fit the SVMs.

    It learns on the leading principal components, for speed; those and the sigmoid are folded into its planes.
    """
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LogisticRegression

    labels, sample = training_set.labels, vectors[:: 1 + len(vectors) // MAX_FOR_AXES]
    pca = PCA(min(COMPONENTS, len(sample) - 1), svd_solver="randomized", iterated_power=2, random_state=0).fit(sample)
    axes = pca.components_ / np.sqrt(pca.explained_variance_.sum() + 1)
    points = vectors @ axes.T - axes @ pca.mean_

    def score(taught: np.ndarray, tested: np.ndarray) -> np.ndarray:
        planes, offsets = _planes(points[taught], labels[taught])
        return points[tested] @ planes.T + offsets

    # One slope for all labels, and a bias for each: a rare label has too few faces for a slope of its own.
    marks = np.eye(training_set.classes)
    terms = np.c_[training_set.held_out(score).ravel(), np.tile(marks, (len(labels), 1))]
    sigmoid = LogisticRegression(C=10, fit_intercept=False).fit(terms, marks[labels].ravel()).coef_[0]
    planes, offsets = _planes(points, labels)
    slope = max(sigmoid[0], 0)
    return {"centre": pca.mean_, "planes": slope * planes @ axes, "offsets": slope * offsets + sigmoid[1:]}


def svm_probabilities(vector: np.ndarray, arrays: Arrays) -> np.ndarray:
    outputs = arrays["planes"] @ (vector - arrays["centre"]) + arrays["offsets"]
    chances = 1 / (1 + np.exp(-outputs.clip(-30, 30), dtype=np.float64))
    return chances / chances.sum()
