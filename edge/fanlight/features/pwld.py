"""The pyramid Weber local descriptor, in integers: WLD over cells that halve from layer to layer."""

from collections.abc import Sequence

import numpy as np

from fanlight.features.wld import excitation_and_direction, weber_histograms


def layers(grey: np.ndarray, cell: tuple[int, int], bands: Sequence[int]) -> list[np.ndarray]:
    """The pyramid's layers: rows x columns x bins of counts, for each of `bands`. `cell` is the first layer's."""
    pixels = excitation_and_direction(grey)
    return [weber_histograms(*pixels, (cell[0] >> at, cell[1] >> at), each) for at, each in enumerate(bands)]


def pwld(
    grey: np.ndarray,
    cell: tuple[int, int] = (16, 16),
    bands: Sequence[int] = (8, 8, 4),
    weights: Sequence[int] = (1, 2, 2),
) -> np.ndarray:
    """The layers end to end, each times its weight. Small cells have few pixels to count, so they get fewer bands."""
    return np.concatenate(
        [layer.ravel() * weight for layer, weight in zip(layers(grey, cell, bands), weights, strict=True)]
    )
