"""Tells a live face from a print or a screen, by how the face and what surrounds it look."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from fanlight.core.images import resized
from fanlight.core.network import Network
from fanlight.core.values import Box

SIDE = 80
REACH = {"near": 2.7, "wide": 4.0}  # for each network, how many faces wide its picture is
LIVE = 1  # of a network's three outputs
# The log odds of life that a passage needs. Close-ups leave the networks little to go on, so less will do for them.
ROOMS, MIN_LIFE = (1.5, 2.5), (-2.0, -0.8)
PLAINLY_LIVE = 3.0  # no more faces are judged once the mean is above this
MIN_COLOUR = 0.03


def _square(image: np.ndarray, face: Box, reach: float) -> np.ndarray:
    """A crop as the networks were trained on: shrunk to fit the frame, slid inside it, and resized unsmoothed."""
    height, width = image.shape[:2]
    side, (x, y) = max(int(min(face.area**0.5 * reach, height, width)), 1), face.centre
    left, top = int(min(max(x - side / 2, 0), width - side)), int(min(max(y - side / 2, 0), height - side))
    return cv2.resize(image[top : top + side, left : left + side], (SIDE, SIDE))


def _has_colour(picture: np.ndarray) -> bool:
    """Whether the picture is more than shades of one colour. Shrinking it first takes out colour noise."""
    colours = resized(picture, (20, 20)).reshape(-1, 3).astype(np.float32)
    main, across, _ = cv2.PCACompute2(colours, np.empty(0))[2].ravel()  # variances
    return bool(across > MIN_COLOUR**2 * main)


@dataclass(eq=False)
class Surroundings:
    """One face with what is round it: all that the networks need of a frame."""

    pictures: dict[str, np.ndarray]  # by network
    room: float  # how many faces wide the frame's shorter side is
    in_colour: bool
    _life: float | None = field(default=None, init=False)

    @classmethod
    def of(cls, image: np.ndarray, face: Box, mirrored: bool = False) -> Self:
        pictures = {name: _square(image, face, reach) for name, reach in REACH.items()}
        if mirrored:
            pictures = {name: cv2.flip(picture, 1) for name, picture in pictures.items()}
        # The frame is asked too, or a large black-and-white print would pass for an infrared camera.
        in_colour = _has_colour(pictures["wide"]) or _has_colour(image)
        return cls(pictures, min(image.shape[:2]) / face.area**0.5, in_colour)

    def live_logit(self, load: Callable[[str], Network]) -> float:
        """The log odds that the face is a live one, as the mean of both networks'."""
        if self._life is None:
            logits = np.array(
                [load(f"liveness-{name}")(each.astype(np.float32)) for name, each in self.pictures.items()]
            )
            self._life = float(np.mean(logits[:, LIVE] - np.logaddexp.reduce(np.delete(logits, LIVE, 1), 1)))
        return self._life


def is_photo(faces: Sequence[Surroundings], load: Callable[[str], Network]) -> bool:
    """Whether one passage's faces, best first, seem to be on a print or a screen.

    Without colour the networks take many live faces for photos, so such faces are not judged.
    """
    margins, lives = [], []
    for face in (face for face in faces if face.in_colour):
        lives.append(face.live_logit(load))
        margins.append(lives[-1] - np.interp(face.room, ROOMS, MIN_LIFE))
        if np.mean(lives) > PLAINLY_LIVE:
            break
    return bool(sum(margins) < 0)
