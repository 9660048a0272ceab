"""Follows each face from look to look, by where it should be and, in doubt, by how it looks."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fanlight.core.values import Box, Face
from fanlight.features.fusion import Projection, lbp_hog_vector
from fanlight.harvest.align import align
from fanlight.harvest.light import compensated_grey
from fanlight.harvest.quality import contrast_and_sharpness, frontality, quality

KEEP_SECONDS = 2.5  # how long a hidden face may be picked up again
EXPECT_SECONDS = 0.55  # how long it is looked for where it should be
COAST_SECONDS = 0.4  # how far ahead its movement is trusted
UNBROKEN_SECONDS = 0.28
ON_COURSE, RIVAL = 0.4, 0.6  # of misfit
ALIKE = 0.38  # the least cosine of projected LBP + HOG that re-links a face


@dataclass(eq=False)
class Sighting:
    """One face in one frame."""

    frame: int
    time: float
    box: Box
    crop: np.ndarray
    quality: float
    contrast: float
    frontality: float
    at_edge: bool
    score: float  # the refiner's
    describe: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def of(cls, face: Face, image: np.ndarray, frame: int, time: float, projection: Projection) -> "Sighting":
        crop = align(image, face.landmarks)
        (contrast, sharpness), facing = contrast_and_sharpness(crop), frontality(face.landmarks)

        near = face.box.grown(face.box.width / 2)
        at_edge = near.within(image).area < 0.99 * near.area

        def describe(crop: np.ndarray) -> np.ndarray:
            return projection(lbp_hog_vector(compensated_grey(crop)))

        return cls(
            frame,
            time,
            face.box,
            crop,
            quality(face, image, facing, sharpness),
            contrast,
            facing,
            at_edge,
            face.score,
            describe,
        )

    @cached_property
    def appearance(self) -> np.ndarray:
        return self.describe(self.crop)


class Track:
    """One face as it is followed from look to look, and where it should be next."""

    def __init__(self, first: Sighting) -> None:
        self.last = self._clearest = first
        self.in_doubt = False  # set by a link that might be wrong, for whoever can check it to clear
        self._velocity: np.ndarray | None = None  # of the centre in pixels, and of the log of the height
        self._expected = first.time, first.box  # as last worked out

    def follow(self, sighting: Sighting) -> None:
        self.in_doubt |= not self.is_on_course(sighting)
        velocity = (_state(sighting.box) - _state(self.last.box)) / max(sighting.time - self.last.time, 1e-3)
        self._velocity = velocity if self._velocity is None else 0.4 * self._velocity + 0.6 * velocity
        self.last, self._expected = sighting, (sighting.time, sighting.box)
        # A face is at its worst just before it is hidden, so a recent clear view is kept as well.
        if sighting.quality > self._clearest.quality * 0.5 ** (sighting.time - self._clearest.time):
            self._clearest = sighting

    def expected(self, time: float) -> Box:
        if self._velocity is not None and time != self._expected[0]:
            box = self.last.box
            across, down, growth = (self._velocity * min(time - self.last.time, COAST_SECONDS)).tolist()
            (x, y), factor = box.centre, math.exp(min(max(growth, -0.15), 0.15))
            self._expected = time, Box.around(x + across, y + down, box.width * factor, box.height * factor)
        return self._expected[1]

    def misfit(self, sighting: Sighting) -> float:
        """How far the sighting is from where this face should be: beyond 1 it is out of reach."""
        expected, hidden = self.expected(sighting.time), sighting.time - self.last.time
        distance = math.dist(expected.centre, sighting.box.centre) / expected.height
        growth = abs(math.log(sighting.box.height / expected.height))
        return math.hypot(distance / (0.7 + 5 * min(hidden, COAST_SECONDS)), growth / (0.45 + 0.25 * hidden))

    def is_unbroken(self, time: float) -> bool:
        return time - self.last.time <= UNBROKEN_SECONDS

    def is_on_course(self, sighting: Sighting) -> bool:
        return self.is_unbroken(sighting.time) and self.misfit(sighting) < ON_COURSE

    def likeness(self, sighting: Sighting) -> float:
        return max(float(view.appearance @ sighting.appearance) for view in (self.last, self._clearest))


def _state(box: Box) -> np.ndarray:
    return np.array([*box.centre, math.log(box.height)])


class Tracker:
    """Links each frame's sightings to the tracks so far."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def expected(self, time: float) -> list[Box]:
        return [track.expected(time) for track in self.tracks if time - track.last.time <= EXPECT_SECONDS]

    def update(self, sightings: list[Sighting], time: float) -> list[Track]:
        """The track of each sighting, in order. A sighting that fits none starts its own."""
        self.tracks = [track for track in self.tracks if time - track.last.time <= KEEP_SECONDS]
        owners: dict[Sighting, Track] = {}
        for _, track, sighting in sorted(self._links(sightings), key=lambda link: link[0]):
            if sighting not in owners and track not in owners.values():
                owners[sighting] = track
        for sighting in sightings:
            if sighting in owners:
                owners[sighting].follow(sighting)
            else:
                owners[sighting] = Track(sighting)
                self.tracks.append(owners[sighting])
        return [owners[sighting] for sighting in sightings]

    def _links(self, sightings: list[Sighting]) -> list[tuple[float, Track, Sighting]]:
        """Each possible link with its cost. Appearance takes time, so it is asked only where place leaves a doubt."""
        pairs = [(track.misfit(sighting), track, sighting) for track in self.tracks for sighting in sightings]
        close = [(track, each) for misfit, track, each in pairs if misfit < RIVAL and track.is_unbroken(each.time)]
        rivals = Counter(party for pair in close for party in pair)
        plain = [
            (track, each) for track, each in close if rivals[track] == rivals[each] == 1 and track.is_on_course(each)
        ]
        settled = {party for pair in plain for party in pair}
        links = [(-math.inf, *pair) for pair in plain]
        for misfit, track, sighting in pairs:
            if misfit < 1 and settled.isdisjoint((track, sighting)):
                likeness = track.likeness(sighting)
                if likeness >= ALIKE or track.is_on_course(sighting):
                    links.append((0.5 * misfit - likeness, track, sighting))
        return links
