"""Uniform local binary patterns on a circle of 8 points and radius 1, in integers."""

import numpy as np

from fanlight.features.cells import Neighbours, histograms

BINS = 59
# A diagonal point lies between four pixels. Against the centre, bilinear interpolation weighs
# each side pixel sqrt(2) - 1 times the corner; 29 / 70 is the nearest ratio that fits in int16.
CORNER_WEIGHT, SIDE_WEIGHT = 70, 29
SIDES = ((0, 1), (-1, 0), (0, -1), (1, 0))  # anticlockwise from the right


def _uniform_labels() -> np.ndarray:
    """A label of its own for each of the 58 patterns with at most two changes round the circle; 58 for the rest."""
    patterns: np.ndarray = np.arange(256, dtype=np.uint8)
    changes = np.unpackbits((patterns ^ (patterns >> 1 | patterns << 7))[:, None], axis=1).sum(1)
    return np.where(changes <= 2, np.cumsum(changes <= 2) - 1, BINS - 1).astype(np.uint8)


LABELS = _uniform_labels()


def patterns(grey: np.ndarray) -> np.ndarray:
    """Each pixel's binary pattern: bit k is set if the k-th point of the circle is no darker than the pixel."""
    around = Neighbours(grey)
    centre = around.at(0, 0)
    sides = [around.at(*side) - centre for side in SIDES]
    bits = np.zeros(centre.shape, np.uint8)
    for index, side in enumerate(SIDES):
        following = (index + 1) % 4
        corner = around.at(side[0] + SIDES[following][0], side[1] + SIDES[following][1]) - centre
        diagonal = corner * CORNER_WEIGHT + (sides[index] + sides[following]) * SIDE_WEIGHT
        bits |= (sides[index] >= 0).view(np.uint8) * np.uint8(1 << 2 * index)
        bits |= (diagonal >= 0).view(np.uint8) * np.uint8(2 << 2 * index)
    return around.as_image(bits)


def lbp(grey: np.ndarray, cell: tuple[int, int] = (16, 16)) -> np.ndarray:
    """An image's LBP histograms: rows x columns x 59 counts."""
    return histograms(LABELS.take(patterns(grey)), BINS, cell)
