"""Puts a face's landmarks in standard places."""

import numpy as np

from fanlight.core.images import warped
from fanlight.core.values import Box

SIDE = 112
ALIGNED_BOX = Box(16, 8, 80, 108)  # where the box of an aligned face usually is
INNER = np.s_[36:104, 24:88]  # eyes to mouth, with no background
ALIGNED = np.array([[38.3, 51.7], [73.5, 51.5], [56.0, 71.7], [41.5, 92.4], [70.7, 92.2]])


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 2 x 3 turn, scaling and shift that takes one set of points nearest to the other, by least squares."""
    source_points, target_points = source @ (1, 1j), target @ (1, 1j)
    source_mean, target_mean = source_points.sum() / len(source), target_points.sum() / len(target)
    centred = source_points - source_mean
    turn = np.vdot(centred, target_points - target_mean) / np.vdot(centred, centred)
    shift = target_mean - turn * source_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def align(image: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return warped(image, similarity(landmarks, ALIGNED), SIDE)
