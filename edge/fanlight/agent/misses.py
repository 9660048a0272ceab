"""Finds out why somebody who moves through the picture makes no passage."""

from dataclasses import dataclass

import numpy as np

from fanlight.agent.watcher import Watcher
from fanlight.core import models
from fanlight.core.values import Box, Face
from fanlight.harvest.detector import MIN_HEIGHT
from fanlight.harvest.finder import PLAIN_SCORE, FaceFinder
from fanlight.harvest.motion import regions

SMALLER = 2.5  # faces are looked for down to this many times under the smallest that counts


@dataclass(frozen=True)
class Miss:
    """What a closer look found where something moved but no face counted. Nothing here says who it was."""

    time: float
    height: float | None = None  # of the face, if there is one
    turn: int = 0  # the degrees clockwise that would stand it upright


def closer_look(image: np.ndarray, watcher: Watcher, time: float) -> Miss | None:
    """Search the largest moving region for faces that are too small, or not upright. None if nothing moves."""
    if not (overlay := watcher.overlay(image)) or not (moving := regions(overlay.changed, margin=4)):
        return None
    region = max(moving, key=lambda box: box.area).scaled(image.shape[1] / overlay.changed.shape[1])
    finder, part, smallest = FaceFinder(models.network), image[region.slices()], watcher.smallest_face
    found: list[tuple[Face, int]] = []
    for turn in (0, 90, 180, 270):
        turned = np.ascontiguousarray(np.rot90(part, -turn // 90))
        whole, least = Box(0, 0, *turned.shape[1::-1]), smallest if turn else max(smallest / SMALLER, MIN_HEIGHT)
        faces = finder.confirm(turned, finder.detector.search(turned, whole, least))
        found += [(face, turn) for face in faces if face.score >= PLAIN_SCORE]
    if not found:
        return Miss(time)
    face, turn = max(found, key=lambda each: each[0].score)
    return Miss(time, face.box.height, turn)
