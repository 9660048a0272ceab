"""The Weber local descriptor, in integers: differential excitation against gradient direction."""

from functools import cache

import cv2
import numpy as np

from fanlight.features.cells import Neighbours, all_gradients, gradient_index, histograms, points_up, sectors_passed

DIRECTIONS = 8
LEVELS = 256  # steps of excitation from -90 to 90 degrees


@cache
def _excitations() -> np.ndarray:
    """arctan(sum of the 8 differences / centre), by the sum of the 3 x 3 pixels and their centre."""
    totals, table = np.arange(9 * 255 + 1), np.empty((9 * 255 + 1, 256), np.uint8)
    edges = np.rint(np.tan((np.arange(1, LEVELS) / LEVELS - 0.5) * np.pi) * 2**16).astype(np.int64)
    for centre in range(256):  # all at once would take 10 MB
        table[:, centre] = np.searchsorted(edges, ((totals - 9 * centre) << 16) // max(centre, 1), side="right")
    return table.ravel()


@cache
def _directions() -> np.ndarray:
    """The nearest of 8 directions, clockwise in the picture from the right."""
    down, right = all_gradients()
    half = sectors_passed(down, right, (np.arange(DIRECTIONS // 2) + 0.5) * 360 / DIRECTIONS)
    return (np.where(points_up(down, right), half + DIRECTIONS // 2, half) % DIRECTIONS).ravel()


def excitation_and_direction(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, its excitation in LEVELS steps and its direction."""
    around = Neighbours(grey)
    total = np.add.reduce([around.at(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)], dtype=np.int16)
    excitation = _excitations().take(total.astype(np.intp) * 256 + around.at(0, 0))
    gradient = gradient_index(around.at(1, 0) - around.at(-1, 0), around.at(0, 1) - around.at(0, -1))
    return around.as_image(excitation), around.as_image(_directions().take(gradient))


def weber_histograms(excitation: np.ndarray, direction: np.ndarray, cell: tuple[int, int], bands: int) -> np.ndarray:
    """WLD histograms: rows x columns x (bands * 8) counts. `bands` splits the range of excitation evenly."""
    band = excitation.astype(np.uint16) * bands >> 8
    return histograms(band * DIRECTIONS + direction, bands * DIRECTIONS, cell)


def wld(grey: np.ndarray, cell: tuple[int, int] = (16, 13), bands: int = 8) -> np.ndarray:
    return weber_histograms(*excitation_and_direction(grey), cell, bands)


def halved(face: np.ndarray) -> np.ndarray:
    """A 128 x 104 face as 64 x 52: about all the detail of a 48-pixel crop, so sharp and coarse faces look alike."""
    return cv2.resize(cv2.GaussianBlur(face, (5, 5), 1.0), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
