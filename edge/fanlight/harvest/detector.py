"""Finds faces at a range of sizes with the detector network."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from fanlight.core.images import resized, window
from fanlight.core.network import Network
from fanlight.core.values import Box, Face

STRIDE = 8
MIN_HEIGHT, MAX_HEIGHT = 15, 100  # the heights, in the network's pixels, at which it finds faces well
LEVEL_STEP = 4  # between the sizes at which an image is searched; below MAX_HEIGHT / MIN_HEIGHT, so that levels overlap
WINDOW, WINDOW_FACE = 64, 24  # a glance at one spot: its side, and the height that the expected face is scaled to
MIN_LOGIT = -0.4
THOROUGH_STEP, THOROUGH_LOGIT = 2, -1.0
# To save memory, a level of a video's search that is both larger and wider than this goes in strips.
MAX_PIXELS, MAX_WIDTH = 256 * 256, 256
OVERLAP = 64  # of two strips; a taller face is also found at the next level
SAME_FACE = 0.55  # the overlap from which two boxes show one face
NEAR = np.ones((3, 3), np.uint8)
WHOLE = slice(0, None)
# A square root spends more of the input's range on shadows, where backlit faces are.
_TONE = (np.sqrt(np.arange(256) / 255) * 4 - 2.4).astype(np.float32)


def tone(image: np.ndarray) -> np.ndarray:
    return cv2.LUT(image, _TONE)


def decode(output: np.ndarray, origin: tuple[float, float], scale: np.ndarray, least_logit: float) -> list[Face]:
    """The faces in the network's output, for an input that began at `origin` and was resized by `scale`."""
    logits, faces = np.ascontiguousarray(output[..., 0]), []
    for row, column in zip(*np.nonzero((logits > least_logit) & (logits == cv2.dilate(logits, NEAR))), strict=True):
        cell = output[row, column].astype(np.float64)
        size = 32 * np.exp(cell[3:5])
        centre = (np.array([column, row]) + 0.5) * STRIDE + cell[1:3] * size[1] / 4
        landmarks = (centre + cell[5:].reshape(5, 2) * size[1] / 4) / scale + origin
        box = Box.around(*(centre / scale + origin).tolist(), *(size / scale).tolist())
        faces.append(Face(box, landmarks, 1 / (1 + math.exp(-cell[0]))))
    return faces


def is_distinct(face: Face, others: Iterable[Face]) -> bool:
    return all(face.box.overlap(other.box) < SAME_FACE for other in others)


def distinct(faces: Iterable[Face]) -> list[Face]:
    """The surest of each group of boxes that show one face."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if is_distinct(face, kept):
            kept.append(face)
    return kept


def _strips(width: int, height: int) -> list[slice]:
    """Overlapping ranges of columns, all equally wide."""
    count = min(math.ceil(width * height / MAX_PIXELS), math.ceil((width - OVERLAP) / (MAX_WIDTH - OVERLAP)))
    step = math.ceil((width - OVERLAP) / max(count, 1))
    return [slice(left, left + step + OVERLAP) for left in range(0, count * step, step)] if count > 1 else [WHOLE]


class Detector:
    """Proposes faces, in a region or at one spot."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def search(self, image: np.ndarray, region: Box, smallest: float, thorough: bool = False) -> list[Face]:
        """Every likely face in the region, from `smallest` pixels high to the size of the region.

        A video gives many chances at a face, but a photo only one: `thorough` tries more sizes and fainter faces.
        """
        rows, columns = region.slices()
        part = level = image[rows, columns]
        height, width = part.shape[:2]
        scale, faces = MIN_HEIGHT / smallest, []
        step, least_logit = (THOROUGH_STEP, THOROUGH_LOGIT) if thorough else (LEVEL_STEP, MIN_LOGIT)
        while min(height, width) * scale >= MIN_HEIGHT * 0.7:
            size = round(width * scale), round(height * scale)
            level = resized(level, size)
            exact_scale = np.array(size) / (width, height)
            for strip in [WHOLE] if thorough else _strips(*size):
                origin = columns.start + strip.start / exact_scale[0], rows.start
                faces += decode(self._scan(level[:, strip]), origin, exact_scale, least_logit)
            if min(size) * 1.5 < MAX_HEIGHT:
                break
            scale /= step
        return faces

    def _scan(self, picture: np.ndarray) -> np.ndarray:
        """Run the network on a picture. Its sides are rounded up to 32, so that the network is seldom reshaped."""
        height, width = picture.shape[:2]
        return self._network(tone(cv2.copyMakeBorder(picture, 0, -height % 32, 0, -width % 32, cv2.BORDER_REPLICATE)))

    def search_near(self, image: np.ndarray, spot: Box) -> list[Face]:
        """Likely faces of about the spot's size, at it or near it."""
        picture, shown = window(image, spot.grown(spot.height * (WINDOW / WINDOW_FACE - 1) / 2), WINDOW)
        return decode(self._network(tone(picture)), (shown.x, shown.y), np.full(2, WINDOW / shown.height), MIN_LOGIT)
