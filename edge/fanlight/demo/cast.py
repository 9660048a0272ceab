"""The cast: morphed faces (see faces/README.md) on drawn bodies, each known by the colour of their coat."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from fanlight.core.images import from_jpeg
from fanlight.harvest.align import ALIGNED

FOLDER = Path(__file__).parent / "faces"
FACE_SIDE = 192
FACE_POINTS = (ALIGNED - (56, 62)) * 1.5 + FACE_SIDE / 2  # the landmarks in a face's picture
FIGURE_SIZE = 400, 1200
FACE_CENTRE, FACE_HEIGHT = (200, 150), 165  # in a figure
COATS = {
    "amber": (40, 160, 230),
    "blue": (170, 95, 45),
    "coral": (105, 115, 235),
    "green": (85, 135, 50),
    "grey": (125, 120, 118),
    "olive": (55, 115, 110),
    "plum": (110, 55, 115),
    "teal": (140, 135, 25),
}
LONG_HAIRED = ("amber", "coral", "plum")


@cache
def figure(role: str) -> np.ndarray:
    """A standing person as BGRA. Colours are multiplied by alpha already, so the figure resizes without a fringe."""
    face = from_jpeg((FOLDER / f"{role}.jpg").read_bytes())
    canvas = np.zeros((FIGURE_SIZE[1], FIGURE_SIZE[0], 4), np.uint8)
    x, y = FACE_CENTRE

    def oval(centre: tuple[int, int], radii: tuple[int, int], colour: tuple[float, ...]) -> None:
        cv2.ellipse(canvas, centre, radii, 0, 0, 360, (*colour, 255), cv2.FILLED, cv2.LINE_AA)

    def limb(start: tuple[int, int], end: tuple[int, int], width: int, colour: tuple[float, ...]) -> None:
        cv2.line(canvas, start, end, (*colour, 255), width, cv2.LINE_AA)

    coat, hair = COATS[role], (135, 135, 140) if role == "grey" else (24, 28, 38)
    skin = tuple(0.85 * level for level in cv2.mean(face[105:125, 55:137])[:3])
    if role in LONG_HAIRED:
        oval((x, y + 30), (92, 135), hair)
    for side in (-1, 1):
        limb((x + side * 55, 700), (x + side * 55, 1140), 96, (58, 48, 44))
        limb((x + side * 115, 325), (x + side * 155, 690), 72, tuple(0.8 * level for level in coat))
    limb((x, 380), (x, 660), 240, coat)
    oval((x, 325), (140, 68), coat)
    limb((x, y + 40), (x, y + 100), 76, skin)
    oval((x, y - 32), (78, 82), hair)

    outline = np.zeros(face.shape[:2], np.float32)
    cv2.ellipse(outline, (FACE_SIDE // 2, FACE_SIDE // 2 + 4), (63, 84), 0, 0, 360, (1,), cv2.FILLED)
    shown = cv2.GaussianBlur(outline, (0, 0), 2.5)
    head = canvas[y - FACE_SIDE // 2 : y + FACE_SIDE // 2, x - FACE_SIDE // 2 : x + FACE_SIDE // 2]
    head[:] = cv2.blendLinear(cv2.cvtColor(face, cv2.COLOR_BGR2BGRA), head, shown, 1 - shown)
    return canvas


def id_photo(role: str) -> np.ndarray:
    """Head and shoulders against a pale wall."""
    bust = figure(role)[:400, 40:360]
    return cv2.add(bust[..., :3], ((255 - bust[..., 3:]) * np.array([0.92, 0.88, 0.85])).astype(np.uint8))


@cache
def figure_behind_photo(role: str, shown: str) -> np.ndarray:
    """A figure whose face is hidden by a tablet, with someone else's ID photo on its screen."""
    canvas = figure(role).copy()
    canvas[:350, 50:350] = (20, 20, 20, 255)
    canvas[20:330, 70:330] = cv2.cvtColor(id_photo(shown)[20:330, 30:290], cv2.COLOR_BGR2BGRA)
    return canvas
