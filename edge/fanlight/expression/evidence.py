"""Method 5: global evidence from the repaired face and local evidence from its blocks, fused by Dempster-Shafer."""

import cv2
import numpy as np

from fanlight.expression.blocks import BLOCK, COLUMNS, ROWS, chi_square
from fanlight.expression.calibration import fit_softmax, softmax
from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.dempster import combine, pignistic
from fanlight.expression.preprocess import described
from fanlight.expression.prototypes import nearest, prototypes
from fanlight.expression.pyramid import pyramid_vector
from fanlight.expression.repair import fit_repair, repaired
from fanlight.expression.svm import fit_svm, svm_probabilities
from fanlight.expression.training_set import TrainingSet
from fanlight.features.occlusion import covered
from fanlight.features.wld import wld

COPIES, COVERED = 8, 0.5
LOCAL_TRUST = 0.6  # the blocks are the weaker witness, and the SVM has seen the same pixels


def _overlapping(cells: np.ndarray) -> np.ndarray:
    """The mean of each 2 x 2 cells, a row each."""
    blocks = (cells[:-1, :-1] + cells[:-1, 1:] + cells[1:, :-1] + cells[1:, 1:]) / 4
    return blocks.reshape((ROWS - 1) * (COLUMNS - 1), -1).astype(np.float32)


def _blocks(face: np.ndarray) -> np.ndarray:
    return _overlapping(wld(described(face), BLOCK)) / (BLOCK[0] * BLOCK[1])


def _block_weights(blocks: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Each block's weight, by its entropy and by how much of it shows."""
    entropies = -(blocks * np.log2(blocks + 1e-9)).sum(1)
    hidden = _overlapping(cv2.resize(cover.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA))
    weights = entropies * (1 - hidden[:, 0]) ** 2
    return weights / (weights.sum() + 1e-6)


def _likeness(face: np.ndarray, cover: np.ndarray, known: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Similar-block summation: for each label, each block is matched with its likest, in whichever prototype."""
    blocks = _blocks(face)
    return -nearest(chi_square(blocks, known), starts) @ _block_weights(blocks, cover)


def _fit_local(training_set: TrainingSet) -> Arrays:
    blocks, labels = training_set.described_by(_blocks), training_set.labels

    def score(taught: np.ndarray, tested: np.ndarray) -> np.ndarray:
        known = prototypes(blocks[taught], labels[taught], clustered=True)
        return np.array([_likeness(face, covered(face), *known) for face in training_set.faces[tested]])

    slope, bias = fit_softmax(training_set.held_out(score)[:, None], labels)
    known, starts = prototypes(blocks, labels, clustered=True)
    return {"prototypes": known, "starts": starts, "slope": slope, "bias": bias}


class Evidence(Classifier):
    """Classifies an expression by fusing global evidence from the repaired face with local evidence from its blocks."""

    @classmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        bare, varied = training_set.varied(2), training_set.varied(COPIES, COVERED)
        repair = fit_repair(bare)
        # The SVM learns on repaired faces too, and so how little a repair can be believed.
        vectors = varied.described_by(lambda face: pyramid_vector(repaired(face, covered(face), repair)))
        return repair | fit_svm(vectors, varied) | _fit_local(bare)

    def _judge(self, face: np.ndarray) -> np.ndarray:
        arrays, cover = self.arrays, covered(face)
        whole = svm_probabilities(pyramid_vector(repaired(face, cover, arrays)), arrays)
        likeness = _likeness(face, cover, arrays["prototypes"], arrays["starts"])
        local = softmax(likeness * arrays["slope"] + arrays["bias"])
        trust = np.array([1 - cover.mean() / 2, LOCAL_TRUST * (1 - cover.mean())])
        return pignistic(*combine(np.array([whole, local]), trust))
