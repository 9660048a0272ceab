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


def hand(rng: Generator) -> list[np.ndarray]:
    """A palm and its fingers, mostly pointing up."""
    spread, length = rng.uniform(0, 0.2), rng.uniform(13, 20)
    parts = [CIRCLE * (17, 19) @ (1, 1j)]
    parts += [
        (CIRCLE * (4.5, length) @ (1, 1j) - 26j) * np.exp(spread * n * 1j) + 7 * n for n in (-1.5, -0.5, 0.5, 1.5)
    ]
    turn = np.exp(rng.normal(0, 0.9) * 1j) * rng.uniform(0.8, 1.3)
    place = rng.uniform((20, 55), (92, 118)) @ (1, 1j)
    return [(part * turn + place).view(float).reshape(-1, 2) for part in parts]


def side(rng: Generator) -> list[np.ndarray]:
    """Hair, a hood, the door's frame or someone in front."""
    inner, tilt, outer, top = rng.uniform(40, 64), rng.normal(0, 4), rng.uniform(-10, 14), rng.uniform(0, 30)
    outline = np.array([(outer, top), (inner + tilt, top), (inner - tilt, 135), (outer, 135)])
    return [outline if rng.random() < 0.5 else outline * (-1, 1) + (112, 0)]


def band(rng: Generator) -> list[np.ndarray]:
    """A scarf or a cap."""
    near, far = (rng.uniform(66, 95), 140) if rng.random() < 0.6 else (rng.uniform(34, 62), -10)
    return [np.array([(0, far), (0, near), (56, near), (112, near), (112, far)]) + rng.normal(0, 3, (5, 2))]


def box(rng: Generator) -> list[np.ndarray]:
    """A phone, a card or a book."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(13, 30, 2) @ (1, 1j)
    turned = corners * np.exp(rng.normal(0, rng.choice([0.03, 0.5])) * 1j)
    return [turned.view(float).reshape(-1, 2) + rng.uniform((28, 38), (84, 100))]


def cloth(rng: Generator, colour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    weave = rng.normal(0, rng.uniform(2, 22), (rng.integers(3, 24), rng.integers(3, 14), 1))
    return cv2.resize(np.clip(colour + weave, 0, 255).astype(np.uint8), shape[1::-1])


Shape = Callable[[Generator], list[np.ndarray]]
SHAPES = (mask, mask, sunglasses, sunglasses, blob)
EVERY_SHAPE = (*SHAPES, side, side, box, box, hand, hand, band)


def cover(pixels: np.ndarray, landmarks: np.ndarray, rng: Generator, shapes: Sequence[Shape] = SHAPES) -> np.ndarray:
    """A copy of the photo with one random thing over the face."""
    return draw(pixels, landmarks, rng, shapes[int(rng.integers(len(shapes)))])[0]


def draw(pixels: np.ndarray, landmarks: np.ndarray, rng: Generator, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The covered photo, and where it is covered, from 0 to 255."""
    colour = rng.uniform(15, 240) + rng.normal(0, rng.choice([5, 35]), 3)
    if shape is sunglasses:
        colour = rng.uniform(5, 55) + rng.normal(0, 8, 3)
    elif rng.random() < 0.3:
        colour = (SURGICAL_BLUE if shape is mask else SKIN) * rng.uniform(0.4, 1.1)
    if shape is hand:  # the skin of the nose
        x, y = np.clip(landmarks[2], 0, np.array(pixels.shape[1::-1]) - 1).astype(int)
        colour = pixels[max(y - 4, 0) : y + 1, max(x - 4, 0) : x + 5].mean((0, 1)) * rng.uniform(0.75, 1.25)
    warp = similarity(ALIGNED, landmarks)
    opacity, texture = np.zeros(pixels.shape[:2], np.uint8), cloth(rng, colour, pixels.shape)
    for outline in shape(rng):
        sixteenths = (outline @ warp[:, :2].T + warp[:, 2]) * 16
        cv2.fillPoly(opacity, [sixteenths.astype(np.int32)], (255,), cv2.LINE_AA, shift=4)
        if shape is hand:
            cv2.polylines(texture, [sixteenths.astype(np.int32)], True, (colour * 0.7).tolist(), 1, cv2.LINE_AA, 4)
    if shape is not sunglasses and rng.random() < 0.2:  # a print: the photo itself, turned so that it is no face
        texture = cv2.addWeighted(texture, 0.6, np.roll(pixels[::-1], rng.integers(99, size=2), (0, 1)), 0.4, 0)
    weight = opacity * np.float32((rng.uniform(0.8, 1.0) if shape is sunglasses and rng.random() < 0.5 else 1) / 255)
    return cv2.blendLinear(texture, pixels, weight, 1 - weight), opacity
