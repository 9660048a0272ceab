"""Method 3: pyramid WLD, read by an SVM."""

import numpy as np

from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.preprocess import described
from fanlight.expression.svm import fit_svm, svm_probabilities
from fanlight.expression.training_set import TrainingSet
from fanlight.features.pwld import pwld

COPIES = 8


def pyramid_vector(face: np.ndarray) -> np.ndarray:
    return np.sqrt(pwld(described(face)), dtype=np.float32)


class Pyramid(Classifier):
    """Classifies an expression with an SVM on pyramid WLD."""

    @classmethod
    def _learn(cls, training_set: TrainingSet) -> Arrays:
        training_set = training_set.varied(COPIES)
        return fit_svm(training_set.described_by(pyramid_vector), training_set)

    def _judge(self, face: np.ndarray) -> np.ndarray:
        return svm_probabilities(pyramid_vector(face), self.arrays)
