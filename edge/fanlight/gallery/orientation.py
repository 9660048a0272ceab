"""Finds which way up a photo is from the face in it, since a scan has no rotation tag."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from fanlight.core import models
from fanlight.core.values import Face
from fanlight.features.embedder import embed
from fanlight.harvest.align import ALIGNED_BOX, align
from fanlight.harvest.light import brightened
from fanlight.harvest.refiner import refine

# Chosen on 288 photos of LFW's training quarters, half of them blurred or dimmed, each turned all four ways.
CERTAINTY_WEIGHT = 10  # of the embedder's certainty against the refiner's logit
SURE_LOGIT = 8  # no turned face reached it
MIN_CLARITY, SURE_CLARITY = 13.3, 16  # upright faces were all above the first, and turned ones all below it
LEAD = 0.5


def certainty(crop: np.ndarray) -> float:
    """How much the embedder can make of an aligned face, from 0 to about 1."""
    return float(np.linalg.norm(embed(models.network("embedder"), brightened(crop))))


def _logit(face: Face) -> float:
    return math.log(max(face.score, 1e-9) / max(1 - face.score, 1e-9))


@dataclass(frozen=True, eq=False)
class Orientation:
    """The faces found in a photo that is held one way up, with the subject first."""

    image: np.ndarray
    faces: list[Face]

    @cached_property
    def crop(self) -> np.ndarray:
        return align(self.image, self.faces[0].landmarks)

    @cached_property
    def clarity(self) -> float:
        """How sure the refiner and the embedder are of the subject. Each alone is sometimes sure of a turned face."""
        return _logit(self.faces[0]) + CERTAINTY_WEIGHT * certainty(self.crop) if self.faces else -math.inf

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is upright beyond doubt. For most photos the refiner can tell, without the slower embedder."""
        if self.faces and (logit := _logit(self.faces[0])) >= SURE_LOGIT:
            inverted = refine(models.network("refiner"), cv2.rotate(self.crop, cv2.ROTATE_180), ALIGNED_BOX)
            if _logit(inverted) < logit - 1:
                return True
        return self.clarity >= SURE_CLARITY

    @property
    def is_unclear(self) -> bool:
        return not self.is_plain and self.clarity < MIN_CLARITY


def upright(image: np.ndarray, find: Callable[[np.ndarray], list[Face]]) -> Orientation:
    """The photo as it came, unless turning it shows a face that is clear, and clearer."""
    best = Orientation(image, find(image))
    if best.is_plain:
        return best
    needed = max(best.clarity + LEAD, MIN_CLARITY)
    for turn in (cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE):
        turned = cv2.rotate(image, turn)
        if (sighting := Orientation(turned, find(turned))).clarity > needed:
            best, needed = sighting, sighting.clarity
    return best
