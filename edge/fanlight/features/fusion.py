"""Turns histograms into unit vectors, and joins those."""

import math
from dataclasses import dataclass

import numpy as np

from fanlight.features.hog import hog
from fanlight.features.lbp import lbp

FACE = np.s_[16:, 8:104]  # the 96 x 96 of an aligned face that is described: little hair, little background


def unit(vector: np.ndarray) -> np.ndarray:
    return (vector / max(math.sqrt(np.vdot(vector, vector)), 1e-9)).astype(np.float32, copy=False)


def joined(first: np.ndarray, second: np.ndarray, weight: float = 1) -> np.ndarray:
    """Two unit vectors end to end, the second scaled by `weight`; in a cosine it then counts `weight` squared."""
    return unit(np.concatenate([first, second * np.float32(weight)]))


def lbp_vector(grey: np.ndarray) -> np.ndarray:
    # With square roots, a cosine compares histograms much as chi-square does.
    return unit(np.sqrt(lbp(grey[FACE]).ravel(), dtype=np.float32))


def hog_vector(grey: np.ndarray) -> np.ndarray:
    return unit(hog(grey[FACE], (12, 12)).ravel().astype(np.float32))


def lbp_hog_vector(grey: np.ndarray) -> np.ndarray:
    """The thesis's fusion, 1:1."""
    return joined(lbp_vector(grey), hog_vector(grey))


@dataclass(frozen=True)
class Projection:
    """A learned map that keeps what tells people apart in LBP + HOG, and drops light and pose."""

    mean: np.ndarray
    basis: np.ndarray

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        return unit(self.basis @ (vector - self.mean))
