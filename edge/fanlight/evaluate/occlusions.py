"""Things drawn over a face for an evaluation."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.expression.preprocess import EYES, HEIGHT, WIDTH
from fanlight.harvest.align import ALIGNED, similarity

CANVAS = (128, 112)
Shape = Callable[[np.ndarray, Generator], object]


def _sunglasses(canvas: np.ndarray, _: Generator) -> None:
    for middle in (37, 75):
        cv2.ellipse(canvas, (middle, 53), (17, 12), 0, 0, 360, (255,), cv2.FILLED)
    canvas[46:51, 14:99] = 255


def _mask(canvas: np.ndarray, _: Generator) -> None:
    half = np.array([(0, 64), (38, 74), (32, 104), (0, 120)])
    cv2.fillPoly(canvas, [np.concatenate([half, half[::-1] * (-1, 1)]) + (56, 0)], (255,))


def _side(start: int, canvas: np.ndarray, _: Generator) -> None:
    canvas[20:, start : start + 48].fill(255)


def _block(canvas: np.ndarray, rng: Generator) -> None:
    left, top = rng.integers((16, 24), (48, 64))
    canvas[top : top + 48, left : left + 48].fill(255)


def _patch(share: float, canvas: np.ndarray, rng: Generator) -> None:
    width, height = round(WIDTH * share**0.5), round(HEIGHT * share**0.5)
    left, top = rng.integers((WIDTH - width, HEIGHT - height), endpoint=True)
    canvas[top : top + height, left : left + width].fill(255)


# These are drawn on the 112 x 112 aligned face. A patch is drawn on the 128 x 104 one, so that its share is exact.
TYPICAL: dict[str, Shape] = {
    "sunglasses": _sunglasses,
    "mask": _mask,
    "left": partial(_side, 8),
    "right": partial(_side, 56),
    "block": _block,
}
SHARES = {f"{percent}%": percent for percent in (15, 30, 45, 60)}  # of the face, under a patch placed at random
SHAPES = TYPICAL | {name: partial(_patch, percent / 100) for name, percent in SHARES.items()}
CONDITIONS = ("clean", *SHAPES)


def under(condition: str, grey: np.ndarray, landmarks: np.ndarray, rng: Generator) -> np.ndarray:
    """The photo with mottled cloth, or dark lenses, drawn over its face."""
    if condition == "clean":
        return grey
    canvas, size = np.zeros(CANVAS, np.uint8), grey.shape[::-1]
    SHAPES[condition](canvas, rng)
    warp = similarity(ALIGNED, landmarks) if condition in TYPICAL else similarity(EYES, landmarks[:2])
    opacity = cv2.warpAffine(canvas, warp, size) / np.float32(255)
    tone = rng.uniform(10, 40) if condition == "sunglasses" else rng.uniform(30, 220)
    cloth = cv2.resize(rng.normal(tone, 12, (12, 12)), size).clip(0, 255).astype(np.uint8)
    return cv2.blendLinear(cloth, grey, opacity, 1 - opacity)
