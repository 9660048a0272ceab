"""Method 7: robust regularised coding. Blocks that the dictionary cannot explain lose their weight, turn by turn."""

import numpy as np

from fanlight.expression.blocks import COLUMNS, ROWS, weber_blocks
from fanlight.expression.calibration import fit_softmax, softmax
from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.training_set import TrainingSet

SHARED_ATOMS = 100
MAX_FOR_ATOMS = 12_000  # faces
COPIES = 8
TURNS = 4
TRUSTED_SHARE = 0.5  # of the blocks, which keep more than half of their weight
STEEPNESS = 6.0
PENALTY = 4.0


def _describe(face: np.ndarray) -> np.ndarray:
    return weber_blocks(face).reshape(ROWS * COLUMNS, -1)


def _dictionary(blocks: np.ndarray, labels: np.ndarray) -> Arrays:
    """An atom for each label, its mean; then atoms that all share, for how faces with one label differ."""
    from sklearn.utils.extmath import randomized_svd

    means = np.array([blocks[labels == label].mean(0) for label in np.unique(labels)])
    sample = np.s_[:: 1 + len(blocks) // MAX_FOR_ATOMS]
    differences = blocks[sample] - means[labels[sample]]
    rows = differences.reshape(len(differences), -1)
    _, strengths, axes = randomized_svd(rows, min(SHARED_ATOMS, len(rows) // 4), n_iter=3, random_state=0)
    left = (rows - rows @ axes.T @ axes).reshape(differences.shape)
    shared = (axes * strengths[:, None] / len(rows) ** 0.5).reshape(-1, *means.shape[1:])
    centre = means.mean(0)
    atoms = np.concatenate([means - centre, shared]).swapaxes(0, 1)
    return {"centre": centre, "atoms": np.ascontiguousarray(atoms), "usual": np.square(left).sum(2).mean(0) + 1}


class _Coder:
    """Codes a face's blocks over the dictionary, and gives less weight to those that it cannot explain."""

    def __init__(self, arrays: Arrays, classes: int) -> None:
        self._centre, self._atoms, self._usual = arrays["centre"], arrays["atoms"], arrays["usual"]
        self._products, self._classes = self._atoms @ self._atoms.swapaxes(1, 2), classes
        self._penalty = PENALTY * np.eye(self._atoms.shape[1], dtype=np.float32)

    def _weights(self, residuals: np.ndarray) -> np.ndarray:
        errors = residuals.clip(1e-3) / self._usual
        knee = np.sort(errors)[round(TRUSTED_SHARE * len(errors))]
        return (1 - np.tanh(STEEPNESS / 2 * (errors / knee - 1))) / 2  # the logistic function

    def fitness(self, blocks: np.ndarray) -> np.ndarray:
        """For each label, minus the weighted residual that its atom and the shared ones leave."""
        offsets = blocks - self._centre
        matches, energies = (self._atoms @ offsets[..., None])[..., 0], np.square(offsets).sum(1)
        code = np.zeros(self._atoms.shape[1], np.float32)
        for _ in range(TURNS):
            weights = self._weights(energies - 2 * matches @ code + self._products @ code @ code)
            products, match = np.tensordot(weights, self._products, 1), weights @ matches
            code = np.linalg.solve(products + self._penalty, match)
        own, shared = np.s_[: self._classes], np.s_[self._classes :]
        rest = match[shared, None] - products[shared, own]
        explained = rest * np.linalg.solve((products + self._penalty)[shared, shared], rest)
        return 2 * match[own] - products.diagonal()[own] + explained.sum(0)


class RobustCoding(Classifier):
    """Classifies an expression by which label's atom best explains the face."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self._coder = _Coder(arrays, len(arrays["labels"]))

    @classmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        training_set = training_set.varied(COPIES)
        blocks, labels = training_set.described_by(_describe), training_set.labels

        def score(taught: np.ndarray, tested: np.ndarray) -> np.ndarray:
            coder = _Coder(_dictionary(blocks[taught], labels[taught]), training_set.classes)
            return np.array([coder.fitness(each) for each in blocks[tested]])

        slope, bias = fit_softmax(training_set.held_out(score)[:, None], labels)
        return _dictionary(blocks, labels) | {"slope": slope, "bias": bias}

    def _judge(self, face: np.ndarray) -> np.ndarray:
        return softmax(self._coder.fitness(_describe(face)) * self.arrays["slope"] + self.arrays["bias"])
