"""The pipeline: frames in, one passage for each walk through the door out."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from fanlight.agent.duplicates import has_slipped, is_reflection, is_same_walk, likeness
from fanlight.agent.expressions import Expressions
from fanlight.agent.photo_check import PhotoCheck
from fanlight.agent.visits import Shot, Visit
from fanlight.agent.watcher import Watcher
from fanlight.core.settings import Settings
from fanlight.core.values import InView, Passage
from fanlight.expression.reader import Reader
from fanlight.gallery.gallery import Gallery
from fanlight.harvest.entering import Route
from fanlight.harvest.quality import brightness
from fanlight.harvest.tracks import KEEP_SECONDS, Sighting, Track

LINGER_SECONDS = KEEP_SECONDS + 1.5  # a visit stays open this long after its last face, in case the person returns


class Doorway:
    """Follows each face as a visit, and when one ends says who it was and whether they came through."""

    def __init__(self, gallery: Gallery, settings: Settings, reader: Reader | None = None) -> None:
        self._gallery, self.watcher = gallery, Watcher(settings)
        self._expressions = Expressions(reader, settings.expressions)
        self._photo_check, self.entry_line = PhotoCheck(settings.liveness), settings.entry_line
        self._routes = defaultdict[Visit, Route](Route)
        self._visit_of: dict[Track, Visit] = {}
        self.visits: list[Visit] = []

    def look(self, image: np.ndarray, frame: int, time: float) -> list[Passage]:
        """Take in one frame. Returns the passages that have now ended."""
        for track, sighting in self.watcher.look(image, frame, time):
            visit = self._follow(track, sighting)
            self._photo_check.see(visit, sighting, image)
            self._routes[visit].see(sighting, image)
        self._visit_of = {track: visit for track, visit in self._visit_of.items() if track in self.watcher.tracks}
        return self._close_before(time - LINGER_SECONDS)

    def faces_in(self, frame: int) -> list[InView]:
        return [self._in_view(visit) for visit in self.visits if visit.last.frame == frame]

    def _in_view(self, visit: Visit) -> InView:
        if not visit.is_plain or visit.tallest < self.watcher.smallest_face:
            return InView(visit.last.box, None)
        person, shown = visit.name_so_far(self._gallery), self._expressions.now(visit)
        if person and self._photo_check.suspects(visit):
            return InView(visit.last.box, None, held=True)
        return InView(visit.last.box, person, shown.expression if shown.flagged else None, shown.covered)

    @property
    def is_busy(self) -> bool:
        return bool(self.visits) or self.watcher.sees_change

    def face_levels(self, frame: int) -> list[float]:
        return [
            brightness(visit.last.crop) for visit in self.visits if visit.last.frame == frame and self._counts(visit)
        ]

    def finish(self) -> list[Passage]:
        """End every open passage."""
        self._visit_of = {}
        return self._close_before(np.inf)

    def _follow(self, track: Track, sighting: Sighting) -> Visit:
        """Add the face to its track's visit, or to a new one if the track has slipped. Returns that visit."""
        visit = self._visit_of.get(track) or self._begin(track, sighting)
        if not visit.wants(sighting, in_doubt=track.in_doubt):
            visit.see(sighting)
            return visit
        shot, in_doubt, track.in_doubt = self._shoot(sighting, visit), track.in_doubt, False
        if has_slipped(visit, shot, in_doubt):
            visit.undescribed = None  # it may be of either person
            self._photo_check.forget_since(visit, visit.latest.sighting.time if visit.latest else 0)
            visit = self._begin(track, sighting)
        visit.see(sighting)
        visit.add(shot)
        visit.update_person(self._gallery)
        return visit

    def _begin(self, track: Track, sighting: Sighting) -> Visit:
        self._visit_of[track] = visit = Visit(sighting)
        self.visits.append(visit)
        return visit

    def _shoot(self, sighting: Sighting, visit: Visit) -> Shot:
        # Every other face is mirrored, so that the blend holds both views at one pass for each face.
        crop = cv2.flip(sighting.crop, 1) if visit.described % 2 else sighting.crop
        probe = self._gallery.matcher.quick_probe(crop)
        return Shot(sighting, probe.posed(sighting.frontality), probe.certainty)

    def _counts(self, visit: Visit) -> bool:
        return visit.is_a_face and visit.tallest >= self.watcher.smallest_face

    def _close_before(self, time: float) -> list[Passage]:
        passages = []
        while ended := [visit for visit in self.visits if visit.last.time < time]:
            visit = min(ended, key=lambda visit: visit.last.time)
            self.visits.remove(visit)
            if passage := self._close(visit):
                passages.append(passage)
            del self._routes[visit]
        return passages

    def _close(self, visit: Visit) -> Passage | None:
        if visit.tallest < self.watcher.smallest_face or visit.sightings == 1:
            return None
        if (face := visit.undescribed) and (not visit.shots or face.quality > 1.1 * visit.quality):
            visit.add(self._shoot(face, visit))
        others = [other for other in self.visits if other.shots]
        for other in others:
            visit.is_reflection |= is_reflection(visit, other)
            other.is_reflection |= is_reflection(other, visit)
        if visit.is_reflection:
            return None
        if same := [other for other in others if not other.is_reflection and is_same_walk(visit, other, self._gallery)]:
            later = max(same, key=lambda other: likeness(visit, other))
            later.absorb(visit)
            self._photo_check.merge(later, visit)
            self._routes[later].absorb(self._routes[visit])
            return None
        return self._passage(visit) if self._counts(visit) else None

    def _passage(self, visit: Visit) -> Passage:
        passage = replace(visit.passage(self._gallery), entered=self._routes[visit].came_through(self.entry_line))
        if passage.person and passage.thumbnail is not None and self._photo_check.suspects(visit):
            picture = self._photo_check.review_picture(visit, passage.thumbnail)
            return replace(passage, person=None, held_for=passage.person, thumbnail=picture)
        return replace(passage, **self._expressions.over(visit)._asdict())
