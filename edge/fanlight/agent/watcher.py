"""The first half of the pipeline: frames in, tracked faces out."""

import numpy as np

from fanlight.core import models
from fanlight.core.settings import Settings
from fanlight.features.fusion import Projection
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.harvester import Harvester
from fanlight.harvest.tracks import Sighting, Track, Tracker


class Watcher:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._finder = settings, FaceFinder(models.network)
        self._projection = Projection(**models.arrays("projection"))
        self._harvester: Harvester | None = None
        self._tracker = Tracker()
        self.smallest_face = 0.0

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    def look(self, image: np.ndarray, frame: int, time: float) -> list[tuple[Track, Sighting]]:
        if self._harvester is None or self._harvester.shape != image.shape:
            self._harvester = Harvester(self._finder, self._settings, image, time)
            self.smallest_face = self._harvester.smallest_face
        faces = self._harvester.look(image, time, self._tracker.expected(time)).faces
        sightings = [Sighting.of(face, image, frame, time, self._projection) for face in faces]
        return list(zip(self._tracker.update(sightings, time), sightings, strict=True))
