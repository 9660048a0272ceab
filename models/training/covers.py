"""Masks, scarves, sunglasses and hands of many shapes, drawn over a face from its landmarks."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.harvest.align import ALIGNED, similarity

# Outlines are in the coordinates of the 112 x 112 aligned face.
CIRCLE = np.exp(2j * np.pi * np.arange(14) / 14).view(float).reshape(-1, 2)
SURGICAL_BLUE, SKIN = np.array([225, 195, 140]), np.array([130, 155, 205])


def mask(rng: Generator) -> list[np.ndarray]:
    top, half, chin = rng.uniform(56, 76), rng.uniform(34, 46), rng.uniform(112, 128)
    edge, jaw = top + rng.uniform(0, 14), half * rng.uniform(0.6, 1.0)
    right = np.array([(8, top + 1), (half, edge), (half - 1, 92), (jaw, 106), (jaw / 2, chin - 3), (0, chin)])
    return [np.concatenate([right, right[::-1] * (-1, 1)]) + (56, 0) + rng.normal(0, 1.2, (12, 2))]


def sunglasses(rng: Generator) -> list[np.ndarray]:
    radii = (rng.uniform(13, 19), rng.uniform(8, 15))
    lens = np.sign(CIRCLE) * np.abs(CIRCLE) ** rng.uniform(0.4, 1.0) * radii
    height, bar = rng.uniform(51, 55), rng.uniform(1.5, 4)
    frame = np.array([(14, 47), (98, 47), (98, 47 + bar), (14, 47 + bar)])
    return [lens + (37, height), lens + (75, height), frame]


def blob(rng: Generator) -> list[np.ndarray]:
    """A hand, a phone, hair or a passer-by."""
    outline = np.sign(CIRCLE) * np.abs(CIRCLE) ** rng.uniform(0.1, 1.0) * rng.uniform(12, 30, 2)
    return [outline + rng.uniform((10, 20), (102, 115)) + rng.normal(0, 2, CIRCLE.shape)]


def cloth(rng: Generator, colour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    weave = rng.normal(0, rng.uniform(2, 22), (rng.integers(3, 24), rng.integers(3, 14), 1))
    return cv2.resize(np.clip(colour + weave, 0, 255).astype(np.uint8), shape[1::-1])


Shape = Callable[[Generator], list[np.ndarray]]
SHAPES = (mask, mask, sunglasses, sunglasses, blob)


def cover(pixels: np.ndarray, landmarks: np.ndarray, rng: Generator, shapes: Sequence[Shape] = SHAPES) -> np.ndarray:
    """A copy of the photo with one random thing over the face."""
    shape = shapes[int(rng.integers(len(shapes)))]
    colour = rng.uniform(15, 240) + rng.normal(0, rng.choice([5, 35]), 3)
    if shape is sunglasses:
        colour = rng.uniform(5, 55) + rng.normal(0, 8, 3)
    elif rng.random() < 0.3:
        colour = (SURGICAL_BLUE if shape is mask else SKIN) * rng.uniform(0.4, 1.1)
    warp = similarity(ALIGNED, landmarks)
    opacity = np.zeros(pixels.shape[:2], np.uint8)
    for outline in shape(rng):
        sixteenths = (outline @ warp[:, :2].T + warp[:, 2]) * 16
        cv2.fillPoly(opacity, [sixteenths.astype(np.int32)], (255,), cv2.LINE_AA, shift=4)
    weight = opacity * np.float32((rng.uniform(0.8, 1.0) if shape is sunglasses and rng.random() < 0.5 else 1) / 255)
    return cv2.blendLinear(cloth(rng, colour, pixels.shape), pixels, weight, 1 - weight)
