"""One person's time in view, and the few faces that decide who they are."""

from dataclasses import dataclass

import numpy as np

from fanlight.core.values import Box, Match, Passage
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import Probe, blend
from fanlight.harvest.tracks import Sighting

BEST_FACES = 4
USABLE = 0.22  # the least quality worth describing while a better face may come
BETTER = 1.45  # a face is described if its quality is this many times the best so far,
RECHECK_SECONDS = 1.5  # or after this long, in case the track has slipped to someone else
NEAR_MISS = 0.8  # a single face is noisier than several, so this share of the threshold is a vote
TRAIL = 100  # sightings whose place is remembered


@dataclass(frozen=True, eq=False)
class Shot:
    """A sighting that has been described."""

    sighting: Sighting
    probe: Probe

    @property
    def weight(self) -> float:
        return self.sighting.quality**0.5 * self.probe.certainty**2


@dataclass(frozen=True)
class Step:
    box: Box
    contrast: float


class Visit:
    def __init__(self, first: Sighting) -> None:
        self.first_frame, self.first_time = first.frame, first.time
        self.last = first
        self.shots: list[Shot] = []
        self.trail: dict[int, Step] = {}  # by frame
        self.tallest = 0.0
        self.person: str | None = None  # as decided so far
        self.is_reflection = False
        self.undescribed: Sighting | None = None  # the best face that is not among the shots
        self.described = 0
        self._described_at = -np.inf

    def see(self, sighting: Sighting) -> None:
        self.last, self.tallest = sighting, max(self.tallest, sighting.box.height)
        self.trail[sighting.frame] = Step(sighting.box, sighting.contrast)
        if len(self.trail) > TRAIL:
            del self.trail[next(iter(self.trail))]
        if self.undescribed is None or sighting.quality > self.undescribed.quality:
            self.undescribed = sighting

    @property
    def quality(self) -> float:
        return max((shot.sighting.quality for shot in self.shots), default=0)

    def wants(self, sighting: Sighting, in_doubt: bool) -> bool:
        """Whether this face is worth the time that describing it takes."""
        overdue = sighting.time - self._described_at >= RECHECK_SECONDS
        return sighting.quality >= USABLE and (in_doubt or overdue or sighting.quality >= BETTER * self.quality)

    def add(self, *shots: Shot) -> None:
        self._described_at = max(self._described_at, *(shot.sighting.time for shot in shots))
        self.described += len(shots)
        self.shots = sorted([*self.shots, *shots], key=lambda shot: -shot.weight)[:BEST_FACES]
        if any(shot.sighting is self.undescribed for shot in shots):
            self.undescribed = None

    def absorb(self, other: "Visit") -> None:
        """Take in another stretch of the same person's walk."""
        self.add(*other.shots)
        self.first_frame, self.first_time = (
            min(self.first_frame, other.first_frame),
            min(self.first_time, other.first_time),
        )
        self.last = max(self.last, other.last, key=lambda sighting: sighting.frame)
        self.trail = dict(sorted((self.trail | other.trail).items())[-TRAIL:])
        self.tallest = max(self.tallest, other.tallest)

    def probe(self) -> Probe:
        return blend([shot.probe for shot in self.shots], [shot.weight for shot in self.shots])

    def resemblance(self, shot: Shot) -> float:
        return max(
            float(shot.probe.vector @ each.vector) for each in (self.probe(), *(own.probe for own in self.shots))
        )

    def decide(self, gallery: Gallery) -> Match:
        """A name needs the faces together to match, the best face to agree, and most of the vote."""
        match = gallery.match(self.probe())
        if match.person is None:
            return match
        votes = [_vote(shot, gallery) == match.person for shot in self.shots]
        agreed = votes[0] and np.average(votes, weights=[shot.weight for shot in self.shots]) > 0.5
        return match if agreed else Match(None, match.candidates)

    def passage(self, gallery: Gallery) -> Passage:
        match, best = self.decide(gallery), self.shots[0].sighting
        thumbnail = best.crop if match.person else None
        return Passage(
            match.person, match.score, best.frame, best.box, best.time, self.first_frame, self.last.frame, thumbnail
        )


def _vote(shot: Shot, gallery: Gallery) -> str | None:
    match = gallery.match(shot.probe)
    return match.candidates[0].person if match.score >= NEAR_MISS * gallery.threshold(shot.probe) else None
