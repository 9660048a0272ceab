"""The first half of the pipeline: frames in, tracked faces out."""

from dataclasses import replace

import numpy as np

from fanlight.core import models
from fanlight.core.settings import Polygon, Settings
from fanlight.features.fusion import Projection
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.harvester import Harvester, HarvestOverlay
from fanlight.harvest.tracks import Sighting, Track, Tracker


class Watcher:
    """Finds the faces in each frame, and says which track each belongs to."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._finder = settings, FaceFinder(models.network)
        self._projection = Projection(**models.arrays("projection"))
        self._harvester: Harvester | None = None
        self._tracker = Tracker()
        self.smallest_face, self.sees_change = 0.0, False

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    def aim(self, zone: Polygon | None) -> None:
        if zone != self._settings.zone:
            self._settings, self._harvester = replace(self._settings, zone=zone), None

    def overlay(self, image: np.ndarray) -> HarvestOverlay | None:
        return self._harvester.overlay(image) if self._harvester else None

    def look(self, image: np.ndarray, frame: int, time: float) -> list[tuple[Track, Sighting]]:
        if self._harvester is None or self._harvester.shape != image.shape:
            self._harvester = Harvester(self._finder, self._settings, image, time)
            self.smallest_face = self._harvester.smallest_face
        harvest = self._harvester.look(image, time, self._tracker.expected(time))
        self.sees_change = bool(harvest.regions)
        sightings = [Sighting.of(face, image, frame, time, self._projection) for face in harvest.faces]
        return list(zip(self._tracker.update(sightings, time), sightings, strict=True))
