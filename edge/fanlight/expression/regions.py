"""Method 6: a WLD classifier for each of six regions, fused by a learned linear model."""

from functools import partial

import numpy as np

from fanlight.expression.blocks import ROWS, weber_blocks
from fanlight.expression.calibration import fit_softmax, softmax
from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.training_set import TrainingSet

REGIONS = tuple(
    (rows, columns)
    for rows in (slice(0, 64), slice(64, 128))
    for columns in (slice(0, 36), slice(36, 68), slice(68, 104))
)
SHRINKAGE = 2.0
COPIES, COVERED = 16, 0.5


def _describe(face: np.ndarray) -> np.ndarray:
    """A face's WLD, with one row for each region."""
    return weber_blocks(face).reshape(2, ROWS // 2, 3, -1).swapaxes(1, 2).reshape(len(REGIONS), -1)


def _ridge(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.linear_model import Ridge

    counts = np.bincount(labels)
    model = Ridge(SHRINKAGE * (rows.var(0).sum() + 1), copy_X=False)
    model.fit(rows.copy(), np.eye(len(counts), dtype=np.float32)[labels], np.sqrt(counts.mean() / counts)[labels])
    return model.coef_, model.intercept_


def _scores(rows: np.ndarray, labels: np.ndarray, taught: np.ndarray, tested: np.ndarray) -> np.ndarray:
    weights, biases = _ridge(rows[taught], labels[taught])
    return rows[tested] @ weights.T + biases


class Regions(Classifier):
    """Classifies an expression in each of six regions of the face, and fuses the six answers."""

    @classmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        # From covered copies a region learns to have no opinion of cloth, which leaves the choice to the others.
        training_set = training_set.varied(COPIES, COVERED)
        labels, weights, biases, logits = training_set.labels, [], [], []
        for rows in training_set.described_by(_describe).swapaxes(0, 1):
            scores = training_set.held_out(partial(_scores, rows, labels))
            slope, bias = fit_softmax(scores[:, None], labels)
            of_bins, intercept = _ridge(rows, labels)
            weights.append(of_bins * slope)
            biases.append(intercept * slope + bias)
            logits.append(scores * slope + bias)
        votes, bias = fit_softmax(np.stack(logits, axis=1), labels)
        return {"weights": np.array(weights), "biases": np.array(biases), "votes": votes, "bias": bias}

    def _logits(self, face: np.ndarray) -> np.ndarray:
        return (self.arrays["weights"] @ _describe(face)[..., None])[..., 0] + self.arrays["biases"]

    def by_region(self, face: np.ndarray) -> np.ndarray:
        """6 x 7: the probabilities from each of REGIONS by itself."""
        return self._for_all_labels(softmax(self._logits(face)))

    def _judge(self, face: np.ndarray) -> np.ndarray:
        return softmax(self.arrays["votes"] @ self._logits(face) + self.arrays["bias"])
