"""Training pictures for the expression network: a face moved, relit, blurred and often covered."""

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.expression.framing import GRID, POINTS, SIDE
from training import camera, covers


def moved(face: np.ndarray, rng: Generator) -> np.ndarray:
    strength = rng.choice([0.4, 1])
    warp = cv2.getRotationMatrix2D((23.5, 23.5), rng.normal(0, 8) * strength, np.exp(rng.normal(0.02, 0.09) * strength))
    warp[:, 2] += rng.normal(0, 2, 2) * strength
    flags = cv2.INTER_CUBIC if rng.random() < 0.7 else cv2.INTER_LINEAR
    face = cv2.flip(face, 1) if rng.random() < 0.5 else face
    return cv2.warpAffine(face, warp, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def at_a_door(face: np.ndarray, covered_share: float, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A harder view of a grey face, and the covered share of each cell of it."""
    view, opacity = cv2.cvtColor(face, cv2.COLOR_GRAY2BGR), np.zeros_like(face)
    for chance in (covered_share, 0.1):
        if rng.random() >= chance:
            break
        shape = covers.EVERY_SHAPE[rng.integers(len(covers.EVERY_SHAPE))]
        view, more = covers.draw(view, POINTS + rng.normal(0, 0.7, (5, 2)) + rng.normal(0, 1, 2), rng, shape)
        opacity = np.maximum(opacity, more)
    if rng.random() < 0.4:
        view = camera.expose(camera.shade(view, rng) if rng.random() < 0.4 else view, rng, 0.35)
    if rng.random() < 0.15:
        view = camera.record(camera.coarsen(view, rng.uniform(0.5, 0.95)), rng)
    cells = cv2.resize(opacity, (GRID, GRID), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(view, cv2.COLOR_BGR2GRAY), cells.ravel() / np.float32(255)
