"""Draw labelled photos from the albums, and place them at any size and angle."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.album import CENTRE, LANDMARKS, MIRRORED, SIZE, LabelledPhoto, read_album
from training.covers import cover

# FairFace has the range of people, LFW the hair and shoulders, CFP the profiles.
PORTRAIT_SHARES = {"fairface": 0.54, "lfw": 0.32, "cfp": 0.14}


class Albums:
    """All the albums, from which training photos are drawn at random."""

    def __init__(self, work: Path) -> None:
        self.photos = {name: read_album(work / name) for name in (*PORTRAIT_SHARES, "scenes")}
        self._bounds = np.cumsum(list(PORTRAIT_SHARES.values()))[:-1]

    def draw(self, name: str, rng: Generator) -> LabelledPhoto:
        return self.photos[name][rng.integers(len(self.photos[name]))]

    def portrait(self, rng: Generator) -> LabelledPhoto:
        return self.draw(list(PORTRAIT_SHARES)[np.searchsorted(self._bounds, rng.random())], rng)


def place(
    photo: LabelledPhoto,
    rng: Generator,
    *,
    anchor: np.ndarray,
    scale: float,
    size: tuple[int, int],
    at: np.ndarray | None = None,
    angle: float = 0.0,
    covered: bool = False,
) -> tuple[LabelledPhoto, np.ndarray]:
    """The photo with `anchor` moved to `at` (the middle by default), mirrored half of the time.

    Also returns the affine map from the photo to the view. Beyond the photo, its edge is drawn out.
    """
    mirrored = rng.random() < 0.5
    stretch = np.exp(rng.normal(0, 0.04))
    axes = np.array([-stretch if mirrored else stretch, 1 / stretch]) * scale
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * axes
    shift = (np.array(size) / 2 if at is None else at) - linear @ anchor

    pixels, shrink = photo.pixels, 1
    while scale * shrink < 0.6 and min(pixels.shape[:2]) > 8:  # halving first keeps the warp from aliasing
        even = pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels, shrink = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), shrink * 2
    if covered:
        pixels = cover(pixels, photo.faces[0, LANDMARKS] / shrink, rng)
    # Labels count from pixel corners, warpAffine from pixel centres.
    warp = np.column_stack([linear * shrink, shift + linear.sum(1) * shrink / 2 - 0.5])
    view = cv2.warpAffine(pixels, warp, size, borderMode=cv2.BORDER_REPLICATE)

    faces = photo.faces @ linear.T + shift
    faces[:, SIZE] = photo.faces[:, SIZE] * np.abs(axes)
    return LabelledPhoto(view, faces[:, MIRRORED] if mirrored else faces, photo.scores.copy()), np.column_stack(
        [linear, shift]
    )


def random_point(photo: LabelledPhoto, rng: Generator) -> np.ndarray:
    return rng.uniform(0.15, 0.85, 2) * photo.pixels.shape[1::-1]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def subject(photo: LabelledPhoto) -> tuple[np.ndarray, float]:
    """The centre and height of a portrait's own face."""
    return photo.faces[0, CENTRE], float(photo.faces[0, SIZE, 1])
