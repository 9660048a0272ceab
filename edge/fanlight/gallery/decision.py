"""Decides who a face is: by the matcher alone where that leaves no doubt, and else by a second opinion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from fanlight.core.values import Candidate, Match, WhyNot
from fanlight.gallery import teacher
from fanlight.gallery.index import Index, Way
from fanlight.gallery.matchers import MASKED, Matcher, Probe
from fanlight.gallery.teacher import Description, Part
from fanlight.gallery.thresholds import Tail, Threshold

FIRST_SHARE = 0.25  # of the false-name rate, for names given with no second opinion
MIN_TEACHER_GALLERY = 50  # lower than the matcher's, since its allowance for look-alikes needs no gallery
TYPICAL_STRANGER = 0.5  # a face is in doubt if it scores higher than all but about this share of strangers
UNSETTLED = -0.07, 0.03  # a second opinion this near to the threshold takes a further view of both faces
MAX_RECONSIDERED = 3  # people
MAX_PHOTOS = 4  # of a person, for the teacher's template
MAX_PARTS = 2000  # of the teacher's templates, in memory; 2 kB each


class Decider:
    """The rule for naming, over one state of the gallery. The teacher's templates last only as long as it does.

    `crops_of` gives a person's aligned faces, best first. `min_scores` is for those whom others were taken for.
    """

    def __init__(
        self,
        matcher: Matcher,
        variants: Sequence[Index],
        crops_of: Callable[[str], Sequence[np.ndarray]],
        min_scores: Mapping[str, float],
    ) -> None:
        self._variants, self._min_scores = variants, min_scores
        self._tails = [Tail.of(matcher, variant) for variant in range(len(variants))]

        # Not a method, whose cache would keep the whole gallery in a cycle, and so in memory after it is replaced.
        @lru_cache(MAX_PARTS)
        def part_of(person: str, part: Part) -> np.ndarray:
            if not (crops := crops_of(person)[:MAX_PHOTOS]):
                raise LookupError(person)
            return teacher.template_part(crops, part)

        self._part_of = part_of

    def decide(self, probe: Probe, rate: float, way: Way, sure_only: bool = False) -> Match:
        """Say who a face is.

        `rate` is the chance of naming a stranger. `sure_only` leaves unnamed whoever needs a second opinion.
        A probe with no views can get none, so the matcher has the whole rate to itself.
        """
        index, tail = self._variants[probe.variant], self._tails[probe.variant]
        templates, sample = len(index.owners), index.sample_scores(probe.vector)
        first = Threshold.of(tail, rate * (FIRST_SHARE if probe.views else 1), templates, probe.certainty, sample)
        # Just under the threshold, a stranger is still so rare that searching on would seldom find anyone better.
        match = self._verdict(probe, index.candidates(probe.vector, way, first.score - first.lead), first)
        hopeless = tail.passed_once_in(max(templates, MIN_TEACHER_GALLERY) / TYPICAL_STRANGER)
        in_doubt = match.why_not not in (None, WhyNot.RAISED_MINIMUM) and match.score >= hopeless
        if sure_only or not in_doubt or not probe.views:
            return match
        close = max(match.score - first.lead, hopeless)
        likeliest = [each.person for each in match.candidates[:MAX_RECONSIDERED] if each.score >= close]
        rest, its_tail = rate * (1 - FIRST_SHARE), Tail.of_teacher(probe.variant)
        second = Threshold.of(its_tail, rest, templates, probe.certainty, sample, MIN_TEACHER_GALLERY)
        others = match.candidates[len(likeliest) :]
        try:
            opinion = self._second_opinion(probe, likeliest, second, thorough=False)
            if UNSETTLED[0] < opinion.score - opinion.needed < UNSETTLED[1]:
                opinion = self._second_opinion(probe, likeliest, second, thorough=True)
        except LookupError:  # their photos have just gone, or cannot be read
            return match
        # The others were less likely to begin with, so none of them may now come out ahead.
        behind = [Candidate(person, min(score, opinion.candidates[-1].score)) for person, score in others]
        return replace(opinion, candidates=opinion.candidates + behind)

    def _second_opinion(self, probe: Probe, people: list[str], threshold: Threshold, thorough: bool) -> Match:
        variant = probe.variant
        templates = (teacher.template(partial(self._part_of, each), variant == MASKED, thorough) for each in people)
        likeliest = {person: Description.of(each, variant) for person, each in zip(people, templates, strict=True)}
        face = Description.of(teacher.blend_views(probe.views if thorough else probe.views[:1]), variant)
        found = [Candidate(person, float(face.vector @ each.vector)) for person, each in likeliest.items()]
        found.sort(key=lambda each: -each.score)
        needed = threshold.score + face.allowance + likeliest[found[0].person].allowance
        # Of two who would each be named alone, as twins are, a second look must not give one a second chance.
        both = len(found) > 1 and found[1].score >= needed
        return self._verdict(probe, found, replace(threshold, score=needed, lead=np.inf if both else threshold.lead))

    def _verdict(self, probe: Probe, found: list[Candidate], threshold: Threshold) -> Match:
        if not found:
            return Match(None, found, threshold.score, WhyNot.EMPTY_GALLERY)
        person, score = found[0]
        if score < threshold.score:
            return Match(None, found, threshold.score, self._why_too_low(probe, score >= threshold.usual))
        if not threshold.is_met([each.score for each in found]):
            return Match(None, found, threshold.score, WhyNot.CLOSE_RUNNER_UP)
        if score < (raised := self._min_scores.get(person, 0)):
            return Match(None, found, raised, WhyNot.RAISED_MINIMUM)
        return Match(person, found, threshold.score)

    def _why_too_low(self, probe: Probe, usually_enough: bool) -> WhyNot:
        if probe.variant == MASKED:
            return WhyNot.COVERED
        if probe.certainty < self._tails[probe.variant].min_certainty:
            return WhyNot.UNCLEAR
        return WhyNot.RESEMBLES_MANY if usually_enough else WhyNot.LOW_SCORE
