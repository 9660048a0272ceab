"""Method 2: WLD blocks weighted by their contribution, HOG on the strongest, chi-square nearest neighbour."""

import numpy as np

from fanlight.expression.blocks import BLOCK, COLUMNS, ROWS, chi_square
from fanlight.expression.calibration import fit_softmax, softmax
from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.preprocess import described
from fanlight.expression.prototypes import nearest, prototypes
from fanlight.expression.training_set import TrainingSet
from fanlight.features.hog import hog
from fanlight.features.wld import wld

WLD_BINS = 64
HOG_BLOCKS = 24
MAX_NEIGHBOURS = 1000  # more faces than this are summed up in clusters


def _describe(face: np.ndarray) -> np.ndarray:
    """A row for each block: its WLD and then its HOG, each summing to 1."""
    small = described(face)
    parts = (wld(small, BLOCK), hog(small, (BLOCK[0] // 2, BLOCK[1] // 2))[::2, ::2])
    shares = [part / np.maximum(part.sum(2, keepdims=True), 1) for part in parts]
    return np.concatenate(shares, axis=2, dtype=np.float32).reshape(ROWS * COLUMNS, -1)


def _bin_weights(blocks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each bin's weight.

    A block contributes by how much its WLD differs between labels, against how much it does within one.
    """
    roots = [np.sqrt(blocks[labels == label, :, :WLD_BINS]) for label in np.unique(labels)]
    between = np.var([each.mean(0) for each in roots], axis=0).sum(1)
    within = np.mean([each.var(0) for each in roots], axis=0).sum(1)
    contributions = np.sqrt((between + 1e-6) / (within + 1e-6))
    weights = np.repeat(contributions[:, None] / contributions.mean(), blocks.shape[2], axis=1)
    weights[np.argsort(-contributions)[HOG_BLOCKS:], WLD_BINS:] = 0
    return weights


def _weighted(blocks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return blocks[..., weights > 0] * weights[weights > 0]


def _nearness(histogram: np.ndarray, known: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return -nearest(chi_square(histogram, known), starts)


class WldHog(Classifier):
    """Classifies an expression by its nearest neighbour in weighted WLD and HOG."""

    @classmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        blocks, labels = training_set.described_by(_describe), training_set.labels
        weights = _bin_weights(blocks, labels)
        histograms, clustered = _weighted(blocks, weights), len(labels) > MAX_NEIGHBOURS

        def score(taught: np.ndarray, tested: np.ndarray) -> np.ndarray:
            known = prototypes(histograms[taught], labels[taught], clustered)
            return np.array([_nearness(histogram, *known) for histogram in histograms[tested]])

        slope, bias = fit_softmax(training_set.held_out(score)[:, None], labels)
        known, starts = prototypes(histograms, labels, clustered)
        return {"weights": weights, "prototypes": known, "starts": starts, "slope": slope, "bias": bias}

    def _judge(self, face: np.ndarray) -> np.ndarray:
        arrays = self.arrays
        nearness = _nearness(_weighted(_describe(face), arrays["weights"]), arrays["prototypes"], arrays["starts"])
        return softmax(nearness * arrays["slope"] + arrays["bias"])
