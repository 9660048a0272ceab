"""Histograms of oriented gradients, in integers: 9 unsigned directions, blocks of 2 x 2 cells, L2-Hys."""

from functools import cache

import numpy as np

from fanlight.features.cells import Neighbours, all_gradients, gradient_index, histograms, sectors_passed

BINS = 9
ONE = 1 << 15  # the length of a normalised block
CLIP = round(0.2 * ONE)
MAGNITUDE_ONE = 1 << 6


def _root(squares: np.ndarray) -> np.ndarray:
    """The nearest integer square root. IEEE 754 fixes the result of sqrt, so it is the same on every machine."""
    return np.rint(np.sqrt(squares)).astype(np.int64)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    down, right = all_gradients()
    directions = sectors_passed(down, right, np.arange(1, BINS) * 180 / BINS)
    return directions.ravel(), _root((down**2 + right**2) * MAGNITUDE_ONE**2).astype(np.uint16).ravel()


def _normalised(blocks: np.ndarray) -> np.ndarray:
    lengths = _root(np.einsum("ijk,ijk->ij", blocks, blocks))
    # One division for each block, then a multiply and a shift for each bin.
    return blocks * ((ONE << 24) // np.maximum(lengths, 1))[..., None] >> 24


def hog(grey: np.ndarray, cell: tuple[int, int] = (8, 8)) -> np.ndarray:
    """An image's HOG: (rows - 1) x (columns - 1) x 36 values, in units of 1 / ONE."""
    around = Neighbours(grey)
    down, right = around.at(1, 0) - around.at(-1, 0), around.at(0, 1) - around.at(0, -1)
    around.as_image(down)[[0, -1]] = around.as_image(right)[:, [0, -1]] = 0  # no difference across the edge
    index = gradient_index(down, right)
    directions, magnitudes = (around.as_image(table.take(index)) for table in _tables())
    cells = histograms(directions, BINS, cell, magnitudes)
    blocks = np.concatenate([cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]], axis=2)
    return _normalised(np.minimum(_normalised(blocks), CLIP))
