"""One person's time in view, and the few faces that decide who they are."""

import math
from dataclasses import dataclass, replace

from fanlight.core.values import Box, Match, Passage, WhyNot
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import Probe, blend
from fanlight.gallery.teacher import View
from fanlight.harvest.quality import brightness, contrast_and_sharpness
from fanlight.harvest.tracks import Sighting

MIN_SIGHTINGS, PLAIN_SCORE, PLAIN_CERTAINTY = 3, 0.996, 0.47
BEST_FACES = 4
USABLE = 0.25  # the least quality worth describing while a better face may come
BETTER = 1.5  # a face is described if its quality is this many times the best so far,
GOOD, GOOD_SECONDS, MAX_GOOD = 0.5, 0.25, 3  # or if it is good and the visit has few good ones and no name,
RECHECK_SECONDS = 1.5  # or after this long, in case the track has slipped to someone else
NEAR_MISS = 0.6  # one face is noisier than several, so this share of the needed score is a vote
TRIES = 6  # about how often one walk is decided, from its first usable face to its end
PATIENCE = 3  # a second opinion waits for a good face, or until this many have been described
TRAIL = 100  # sightings whose place is remembered


@dataclass(frozen=True, eq=False)
class Shot:
    """A sighting that has been described."""

    sighting: Sighting
    probe: Probe
    certainty: float  # the embedder's own, before pose is allowed for

    @property
    def weight(self) -> float:
        return self.sighting.quality * self.probe.certainty**2 + 1e-9


@dataclass(frozen=True)
class Step:
    """Where a visit's face was in one frame, and how plainly it showed."""

    box: Box
    contrast: float


class Visit:
    """Gathers the best faces of one person in view, and decides from them who that is."""

    def __init__(self, first: Sighting) -> None:
        self.first_frame, self.last = first.frame, first
        self.shots: list[Shot] = []  # the weightiest first
        self._probe: Probe | None = None  # their blend
        self.latest: Shot | None = None
        self.trail: dict[int, Step] = {}  # by frame
        self.sightings = 0  # on its longest track
        self.tallest = self._surest = self._most_certain = 0.0
        self.person: str | None = None  # as decided so far, without a second opinion
        self.is_reflection = False
        self.undescribed: Sighting | None = None  # the best face that is not among the shots
        self.described, self._described_at = 0, -math.inf
        self._views: tuple[View, ...] = ()  # the faces that second opinions rest on during the walk
        self._views_quality = 0.0
        self._second_name: tuple[Probe, str | None] | None = None  # with the blend that it was given to

    @property
    def quality(self) -> float:
        return max((shot.sighting.quality for shot in self.shots), default=0)

    @property
    def is_plain(self) -> bool:
        """A car or a coat can pass for a face in a few frames, but is seldom a plain one to both networks."""
        return self._surest >= PLAIN_SCORE and self._most_certain >= PLAIN_CERTAINTY

    @property
    def is_a_face(self) -> bool:
        return self.is_plain and self.sightings >= MIN_SIGHTINGS

    def see(self, sighting: Sighting) -> None:
        self._surest = max(self._surest, sighting.score)
        self.last, self.tallest, self.sightings = sighting, max(self.tallest, sighting.box.height), self.sightings + 1
        self.trail[sighting.frame] = Step(sighting.box, sighting.contrast)
        if len(self.trail) > TRAIL:
            del self.trail[next(iter(self.trail))]
        if self.undescribed is None or sighting.quality > self.undescribed.quality:
            self.undescribed = sighting

    def wants(self, sighting: Sighting, in_doubt: bool) -> bool:
        """Whether this face is worth the time that describing it takes."""
        if sighting.quality < USABLE:
            return False
        waited = sighting.time - self._described_at
        unsettled = self.person is None and sum(shot.sighting.quality >= GOOD for shot in self.shots) < MAX_GOOD
        if unsettled and sighting.quality >= GOOD and waited >= GOOD_SECONDS:
            return True
        return in_doubt or waited >= RECHECK_SECONDS or sighting.quality >= BETTER * self.quality

    def add(self, *shots: Shot) -> None:
        self._described_at = max(self._described_at, *(shot.sighting.time for shot in shots))
        self.described += len(shots)
        self.latest = max(filter(None, [self.latest, *shots]), key=lambda shot: shot.sighting.time)
        self._most_certain = max(self._most_certain, *(shot.certainty for shot in shots))
        self._probe = None
        self.shots = sorted([*self.shots, *shots], key=lambda shot: -shot.weight)[:BEST_FACES]
        if any(shot.sighting is self.undescribed for shot in shots):
            self.undescribed = None

    def absorb(self, earlier: "Visit") -> None:
        """Take in an earlier stretch of the same person's walk."""
        self.add(*earlier.shots)
        self._surest = max(self._surest, earlier._surest)
        self.first_frame = min(self.first_frame, earlier.first_frame)
        self.sightings, self.tallest = max(self.sightings, earlier.sightings), max(self.tallest, earlier.tallest)

    def probe(self) -> Probe:
        self._probe = self._probe or blend([shot.probe for shot in self.shots], [shot.weight for shot in self.shots])
        return self._probe

    def update_person(self, gallery: Gallery) -> None:
        self.person = self._decide(gallery, self.probe(), sure_only=True)[0].person

    def name_so_far(self, gallery: Gallery) -> str | None:
        """Who this is before the walk has ended. Ask only when it matters, since it may take a second opinion."""
        if self.person or (self.quality < GOOD and self.described < PATIENCE):
            return self.person
        if not self._second_name or self._second_name[0] is not self.probe():
            if self.quality >= BETTER * self._views_quality:  # each new face costs the teacher its time
                self._views, self._views_quality = self.probe().views, self.quality
            match, _ = self._decide(gallery, replace(self.probe(), views=self._views))
            self._second_name = self.probe(), match.person
        return self._second_name[1]

    def _decide(self, gallery: Gallery, probe: Probe, sure_only: bool = False) -> tuple[Match, Shot]:
        """A name needs the faces together to match, and most of their vote. Also returns the best face that agrees."""
        match = gallery.match(probe, TRIES, sure_only)
        if match.person is None:
            return match, self.shots[0]
        voters = [shot for shot in self.shots if _vote(shot, gallery) == match.person]
        if 2 * sum(shot.weight for shot in voters) > sum(shot.weight for shot in self.shots):
            return match, voters[0]
        return replace(match, person=None, why_not=WhyNot.FACES_DISAGREE), self.shots[0]

    def passage(self, gallery: Gallery) -> Passage:
        match, shot = self._decide(gallery, self.probe())
        best, span = shot.sighting, (self.first_frame, self.last.frame)
        return Passage(
            *(match.person, match.score, best.frame, best.box, best.time, *span),
            thumbnail=best.crop if match.person else None,
            sharpness=contrast_and_sharpness(best.crop)[1],
            brightness=brightness(best.crop),
        )


def _vote(shot: Shot, gallery: Gallery) -> str | None:
    """Whom this one face points to, if anyone. It is not worth a second opinion."""
    match = gallery.match(replace(shot.probe, views=()))
    return match.candidates[0].person if match.candidates and match.score >= NEAR_MISS * match.needed else None
