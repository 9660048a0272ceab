"""Fills in the covered part of a face from principal components that are fitted to the rest."""

import cv2
import numpy as np

from fanlight.expression.classifier import Arrays
from fanlight.expression.training_set import TrainingSet
from fanlight.features.wld import halved

COMPONENTS = 48
NOISE = 150.0  # how far the uncovered pixels are doubted, in grey levels; more pulls the repair to the mean face


def _pixels(face: np.ndarray) -> np.ndarray:
    return halved(face).ravel()


def fit_repair(training_set: TrainingSet) -> Arrays:
    from sklearn.decomposition import PCA

    pca = PCA(min(COMPONENTS, len(training_set.faces) - 1), svd_solver="randomized", random_state=0)
    pca.fit(training_set.described_by(_pixels))
    return {"mean_face": pca.mean_, "eigenfaces": pca.components_ * np.sqrt(pca.explained_variance_)[:, None]}


def repaired(face: np.ndarray, covered: np.ndarray, arrays: Arrays) -> np.ndarray:
    if not covered.any():
        return face
    mean, eigenfaces, shown = arrays["mean_face"], arrays["eigenfaces"], ~covered[::2, ::2]
    face = _equalised(face, ~covered)
    seen = eigenfaces * shown.ravel()
    code = np.linalg.solve(seen @ seen.T + NOISE**2 * np.eye(len(seen)), seen @ (_pixels(face) - mean))
    guess = cv2.resize((mean + code.astype(np.float32) @ eigenfaces).reshape(shown.shape), face.shape[::-1])
    return np.where(covered, guess.clip(0, 255).astype(np.uint8), face)


def _equalised(face: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """The face equalised again without its cover, which took a share of the grey levels the first time."""
    counts = np.bincount(face[shown], minlength=256)
    return (np.cumsum(counts) * 255 // max(counts.sum(), 1)).astype(np.uint8)[face]
