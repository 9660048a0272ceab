"""The pipeline: frames in, one passage for each walk through the door out."""

import cv2
import numpy as np

from fanlight.agent.doubles import is_reflection, is_same_walk, likeness
from fanlight.agent.visits import Shot, Visit
from fanlight.agent.watcher import Watcher
from fanlight.core.settings import Settings
from fanlight.core.values import Box, Passage
from fanlight.gallery.gallery import Gallery
from fanlight.harvest.tracks import KEEP_SECONDS, Sighting, Track

LINGER_SECONDS = KEEP_SECONDS + 1.5  # a visit stays open this long after its last face, in case the person returns
LEAST_SIGHTINGS = 3
# A face this unlike the rest of its visit means that the track has slipped to someone else.
SLIPPED, SLIPPED_AFTER_DOUBT = 0.12, 0.25


class Doorway:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self._gallery, self._watcher = gallery, Watcher(settings)
        self._visit_of: dict[Track, Visit] = {}
        self.visits: list[Visit] = []

    def look(self, image: np.ndarray, frame: int, time: float) -> list[Passage]:
        """Take in one frame. Returns the passages that have now ended."""
        for track, sighting in self._watcher.look(image, frame, time):
            self._follow(track, sighting)
        self._visit_of = {track: self._visit_of[track] for track in self._watcher.tracks}
        return self._close_before(time - LINGER_SECONDS)

    def faces_in(self, frame: int) -> list[tuple[Box, str | None]]:
        return [(visit.last.box, visit.person) for visit in self.visits if visit.last.frame == frame]

    def finish(self) -> list[Passage]:
        """End every open passage."""
        return self._close_before(np.inf)

    def _follow(self, track: Track, sighting: Sighting) -> None:
        visit = self._visit_of.get(track) or self._begin(track, sighting)
        if not visit.wants(sighting, in_doubt=track.in_doubt):
            visit.see(sighting)
            return
        shot, bar = self._shoot(sighting, visit), SLIPPED_AFTER_DOUBT if track.in_doubt else SLIPPED
        track.in_doubt = False
        if visit.shots and visit.resemblance(shot) < bar:
            visit.undescribed = None  # it may be of either person
            visit = self._begin(track, sighting)
        visit.see(sighting)
        visit.add(shot)
        visit.person = visit.decide(self._gallery).person

    def _begin(self, track: Track, sighting: Sighting) -> Visit:
        self._visit_of[track] = visit = Visit(sighting)
        self.visits.append(visit)
        return visit

    def _shoot(self, sighting: Sighting, visit: Visit) -> Shot:
        # Mirroring every other face gains most of what describing each both ways would, at half the cost.
        crop = cv2.flip(sighting.crop, 1) if visit.described % 2 else sighting.crop
        return Shot(sighting, self._gallery.matcher.glimpse(crop))

    def _close_before(self, time: float) -> list[Passage]:
        passages = []
        while ended := [visit for visit in self.visits if visit.last.time < time]:
            visit = min(ended, key=lambda visit: visit.last.time)
            self.visits.remove(visit)
            if passage := self._close(visit):
                passages.append(passage)
        return passages

    def _close(self, visit: Visit) -> Passage | None:
        if visit.tallest < self._watcher.smallest_face:
            return None
        if (face := visit.undescribed) and face.quality > 1.1 * visit.quality:
            visit.add(self._shoot(face, visit))
        others = [other for other in self.visits if other.shots]
        for other in others:
            visit.is_reflection |= is_reflection(visit, other)
            other.is_reflection |= is_reflection(other, visit)
        if visit.is_reflection:
            return None
        if same := [other for other in others if is_same_walk(visit, other) and not other.is_reflection]:
            max(same, key=lambda other: likeness(visit, other)).absorb(visit)
            return None
        return visit.passage(self._gallery) if len(visit.trail) >= LEAST_SIGHTINGS else None
