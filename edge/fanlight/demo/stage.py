"""Draws a doorway with people walking through it, for any moment in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from fanlight.core.images import resized
from fanlight.core.values import Box
from fanlight.demo.cast import FACE_CENTRE, FACE_HEIGHT, FIGURE_SIZE, figure, figure_behind_photo

WIDTH, HEIGHT = 800, 600
FAR, NEAR = 34, 150  # a face's height in pixels at each end of a walk
GLASS = 200  # the glass door fills the picture left of this column, and mirrors what is right of it


@dataclass(frozen=True)
class Walk:
    """One person's walk towards the camera, from one column of the picture to another."""

    role: str
    start: float
    seconds: float = 3.5
    columns: tuple[float, float] = (470, 520)
    pause: float = 0  # seconds spent standing half way
    reflected: bool = False
    heights: tuple[float, float] = (FAR, NEAR)  # of the face at each end; equal for someone who passes by
    stay: float = 0  # seconds spent standing at the end
    held_by: str | None = None  # it is this person who walks, behind a tablet that shows the role's photo

    def face(self, time: float) -> Box | None:
        elapsed = time - self.start
        walked = elapsed - min(max(elapsed - self.seconds / 2, 0), self.pause)
        if not 0 <= walked <= self.seconds + self.stay:
            return None
        first, last = self.heights
        height = 1 / np.interp(walked, (0, self.seconds), (1 / first, 1 / last))
        across = abs((height - first) / (last - first)) ** 0.7 if first != last else walked / self.seconds
        x = np.interp(across, (0, 1), self.columns) + 0.04 * height * np.sin(walked * 5.5)
        y = 190 + 130 * (height - FAR) / (NEAR - FAR) + 0.03 * height * np.sin(walked * 11)
        return Box.around(float(x), float(y), float(0.78 * height), float(height))


@cache
def _hall() -> np.ndarray:
    hall = np.linspace((176, 186, 194), (132, 143, 153), HEIGHT)[:, None].repeat(WIDTH, axis=1).astype(np.uint8)
    hall[400:] = np.linspace((128, 122, 118), (92, 86, 84), HEIGHT - 400)[:, None]
    for column in range(-900, 1900, 170):
        cv2.line(hall, (480 + (column - 480) // 3, 400), (column, HEIGHT), (80, 76, 74), 1, cv2.LINE_AA)
    # A dark door frame round a drawn face looks to the liveness check like a picture's.
    wood, daylight = (200, 205, 210), (252, 240, 222)
    cv2.ellipse(hall, (480, 135), (100, 85), 0, 180, 360, daylight, cv2.FILLED, cv2.LINE_AA)
    cv2.rectangle(hall, (380, 135), (580, 400), daylight, cv2.FILLED)
    cv2.ellipse(hall, (480, 135), (100, 85), 0, 180, 360, wood, 9, cv2.LINE_AA)
    cv2.rectangle(hall, (380, 135), (580, 400), wood, 9)
    for angle in np.radians(range(30, 180, 30)):
        cv2.line(
            hall, (480, 135), (round(480 + 100 * np.cos(angle)), round(135 - 85 * np.sin(angle))), wood, 3, cv2.LINE_AA
        )
    hall[:, :GLASS] = hall[:, :GLASS] * (0.62, 0.55, 0.46)
    cv2.line(hall, (GLASS, 0), (GLASS, HEIGHT), (52, 50, 48), 10)
    return hall


@cache
def _grain() -> np.ndarray:
    return np.random.default_rng(0).integers(0, 5, (HEIGHT + 64, WIDTH, 3), dtype=np.uint8)


def _draw(picture: np.ndarray, cutout: np.ndarray, face: Box, opacity: float) -> None:
    scale = face.height / FACE_HEIGHT
    left, top = (round(at - offset * scale) for at, offset in zip(face.centre, FACE_CENTRE, strict=True))
    width, height = (round(side * scale) for side in FIGURE_SIZE)
    shown = Box(left, top, width, height).within(picture)
    if shown.area:
        part = resized(cutout, (width, height))[shown._replace(x=shown.x - left, y=shown.y - top).slices()]
        through = cv2.cvtColor(255 - cv2.convertScaleAbs(part[..., 3], alpha=opacity), cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(picture[shown.slices()], through, scale=1 / 255)
        picture[shown.slices()] = cv2.addWeighted(behind, 1, cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), opacity, 0)


def stage(walks: Sequence[Walk], time: float) -> np.ndarray:
    picture = _hall().copy()
    present = [(face, walk) for walk in walks if (face := walk.face(time))]
    for face, walk in sorted(present, key=lambda each: each[0].height):
        if walk.reflected:
            x, y = face.centre
            mirrored = Box.around(GLASS - 0.6 * (x - GLASS), y, 0.9 * face.width, 0.9 * face.height)
            _draw(picture[:, : GLASS - 5], cv2.flip(figure(walk.role), 1), mirrored, 0.55)
        _draw(picture, figure_behind_photo(walk.held_by, walk.role) if walk.held_by else figure(walk.role), face, 1.0)
    shift = round(time * 1000) * 37 % 64
    return cv2.add(picture, _grain()[shift : shift + HEIGHT])
