"""Method 3: pyramid WLD, read by an SVM."""

import numpy as np

from fanlight.expression.classifier import Arrays, Classifier
from fanlight.expression.lessons import Lessons
from fanlight.expression.preprocess import described
from fanlight.expression.svm import fit_svm, svm_probabilities
from fanlight.features.pwld import pwld

COPIES = 8


def pyramid_vector(face: np.ndarray) -> np.ndarray:
    return np.sqrt(pwld(described(face)), dtype=np.float32)


class Pyramid(Classifier):
    @classmethod
    def _learn(cls, lessons: Lessons) -> Arrays:
        lessons = lessons.varied(COPIES)
        return fit_svm(lessons.described_by(pyramid_vector), lessons)

    def _judge(self, face: np.ndarray) -> np.ndarray:
        return svm_probabilities(pyramid_vector(face), self.arrays)
