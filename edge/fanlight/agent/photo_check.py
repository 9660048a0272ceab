"""Keeps a few faces of each visit with their surroundings, to judge whether it is a photo held to the camera."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fanlight.agent.visits import Visit
from fanlight.core import models
from fanlight.harvest.liveness import Surroundings, is_photo
from fanlight.harvest.tracks import Sighting

MAX_FACES = 4
APART_SECONDS = 0.3  # faces that are closer in time than this are near copies


@dataclass(frozen=True)
class _Kept:
    """One face of a visit that is kept for the liveness check."""

    time: float
    quality: float
    surroundings: Surroundings


class PhotoCheck:
    """The liveness check of each visit. The networks run, and load, only when a visit is asked about."""

    def __init__(self, enabled: bool) -> None:
        self._enabled, self._kept = enabled, WeakKeyDictionary[Visit, list[_Kept]]()  # the best first

    def see(self, visit: Visit, face: Sighting, image: np.ndarray) -> None:
        kept = self._kept.setdefault(visit, [])
        if not self._enabled or any(face.time - each.time < APART_SECONDS for each in kept):
            return
        if len(kept) < MAX_FACES or face.quality > kept[-1].quality:
            # Every other one is mirrored, which evens out the networks' noise at no cost.
            surroundings = Surroundings.of(image, face.box, mirrored=visit.sightings % 2 == 0)
            self._keep(visit, [*kept, _Kept(face.time, face.quality, surroundings)])

    def forget_since(self, visit: Visit, time: float) -> None:
        """Drop faces that may be someone else's, or the holder's own face would vouch for their photo."""
        kept = self._kept[visit]
        self._keep(visit, [each for each in kept if each.time <= time] or kept)

    def merge(self, visit: Visit, earlier: Visit) -> None:
        self._keep(visit, self._kept[visit] + self._kept[earlier])

    def _keep(self, visit: Visit, faces: list[_Kept]) -> None:
        self._kept[visit] = sorted(faces, key=lambda each: -each.quality)[:MAX_FACES]

    def suspects(self, visit: Visit) -> bool:
        return is_photo([each.surroundings for each in self._kept[visit]], models.network)

    def review_picture(self, visit: Visit, thumbnail: np.ndarray) -> np.ndarray:
        """The face, and to its right the view round it, in which a reviewer can see a hand or a phone."""
        return np.hstack(
            [thumbnail, cv2.resize(self._kept[visit][0].surroundings.pictures["wide"], thumbnail.shape[:2])]
        )
