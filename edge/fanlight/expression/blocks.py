"""A face as 8 x 6 blocks of WLD, and how histograms are compared."""

import numpy as np

from fanlight.expression.preprocess import described
from fanlight.features.pwld import layers

ROWS, COLUMNS = 8, 6
BLOCK = (8, 8)  # in the described face


def weber_blocks(face: np.ndarray) -> np.ndarray:
    """ROWS x COLUMNS x 192: the WLD of each block and of its quarters. Square roots even out the counts' noise."""
    grids = layers(described(face), BLOCK, (8, 4))
    blocks = [grid.reshape(ROWS, len(grid) // ROWS, COLUMNS, -1).swapaxes(1, 2) for grid in grids]
    return np.sqrt(np.concatenate([each.reshape(ROWS, COLUMNS, -1) for each in blocks], axis=2), dtype=np.float32)


def chi_square(histograms: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Chi-square distances between histograms, over the last axis."""
    gaps, sums = others - histograms, others + (histograms + np.float32(1e-9))
    return np.einsum("...b,...b->...", gaps, np.divide(gaps, sums, out=sums))
