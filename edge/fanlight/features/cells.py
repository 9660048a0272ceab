"""What the fixed-point descriptors share: a pixel's neighbours, and histograms over a grid of cells."""

from functools import lru_cache

import numpy as np


class Neighbours:
    """Shifted views of a grey image with its edge repeated, as int16.

    The views are flat, and each row carries two spare columns: NumPy is much faster on one long run.
    """

    def __init__(self, grey: np.ndarray) -> None:
        if grey.ndim != 2 or grey.dtype != np.uint8:
            raise ValueError("descriptors take an 8-bit grey image")
        self._height, self._stride = grey.shape[0], grey.shape[1] + 2
        padded = np.zeros((self._height + 3, self._stride), np.int16)
        padded[1:-2, 1:-1] = grey
        padded[0], padded[-2] = padded[1], padded[-3]
        padded[:, 0], padded[:, -1] = padded[:, 1], padded[:, -2]
        self._flat = padded.ravel()

    def at(self, down: int, right: int) -> np.ndarray:
        start = (down + 1) * self._stride + right + 1
        return self._flat[start : start + self._height * self._stride]

    def as_image(self, flat: np.ndarray) -> np.ndarray:
        return flat.reshape(self._height, self._stride)[:, :-2]


def gradient_index(down: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Where a gradient stands in a table made from `all_gradients`."""
    return down.astype(np.intp) * 511 + (right + np.intp(255 * 511 + 255))


def all_gradients() -> tuple[np.ndarray, np.ndarray]:
    """Every (down, right) difference of two 8-bit pixels, as a column and a row that broadcast."""
    steps = np.arange(-255, 256, dtype=np.int32)
    return steps[:, None], steps[None, :]


def points_up(down: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Whether a gradient lies in the upper half turn, which includes straight to the left."""
    return (down < 0) | ((down == 0) & (right < 0))


def sectors_passed(down: np.ndarray, right: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """How many of these angles, each between 0 and 180, a gradient has reached, taking it and its opposite alike."""
    upwards = points_up(down, right)
    passed = np.zeros(upwards.shape, np.uint8)
    for angle in np.radians(degrees):
        along, across = down * round(np.cos(angle) * 2**20), right * round(np.sin(angle) * 2**20)
        passed += np.where(upwards, along < across, along > across)
    return passed


@lru_cache(maxsize=32)
def _first_bins(rows: int, columns: int, cell: tuple[int, int], bins: int) -> np.ndarray:
    row, column = np.arange(rows * cell[0]) // cell[0], np.arange(columns * cell[1]) // cell[1]
    return (row[:, None] * columns + column) * bins


def histograms(labels: np.ndarray, bins: int, cell: tuple[int, int], weights: np.ndarray | None = None) -> np.ndarray:
    """Rows x columns x bins of integer counts. Pixels beyond the last whole cell are left out."""
    rows, columns = labels.shape[0] // cell[0], labels.shape[1] // cell[1]
    whole = np.s_[: rows * cell[0], : columns * cell[1]]
    places = (_first_bins(rows, columns, cell, bins) + labels[whole]).ravel()
    # bincount adds weights as doubles, which is exact for whole numbers below 2 ** 53.
    counts = np.bincount(places, None if weights is None else weights[whole].ravel(), rows * columns * bins)
    return counts.astype(np.int64, copy=False).reshape(rows, columns, bins)
