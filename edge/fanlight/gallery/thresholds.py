"""From the site's false-name rate to the score that a name needs. docs/methods.md gives the reasoning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fanlight.core import models
from fanlight.gallery.matchers import Matcher

# The few people of a small gallery may be a stranger's kin or kind, so the threshold never falls below this size's.
MIN_GALLERY = 400
CROWD = 30  # of a face's best scores; all but the first are its runners-up
FULL_SAMPLE, MIN_SAMPLE = 3 * CROWD, 9  # people; between the two, the crowd is the best third of them
CROWD_NOISE = 0.005
CROWDING_WEIGHT = 1.5  # when a face's runners-up score higher, its rare false matches rise by more still
DOUBT_WEIGHT = 0.5  # for each step of certainty below the faces that the tail was fitted to
LEAD = 2  # over the runner-up, in units of the tail's slope


def crowd(scores: np.ndarray) -> np.ndarray:
    """The runners-up's mean score, along the last axis."""
    size = min(CROWD, scores.shape[-1] // 3 + 1)
    return np.sort(np.partition(scores, -size)[..., -size:])[..., :-1].mean(-1)


class Tail(NamedTuple):
    """How high strangers score with one variant of a matcher, as fitted to other people."""

    base: float  # two strangers pass base + slope * log(n) once in n comparisons
    slope: float
    crowd_base: float  # and among n people, a face's runners-up score crowd_base + crowd_slope * log(n)
    crowd_slope: float
    min_certainty: float

    @classmethod
    def of(cls, matcher: Matcher, variant: int) -> Self:
        return cls(*models.arrays("thresholds")[matcher.name][variant].tolist())

    @classmethod
    def of_teacher(cls, variant: int) -> Self:
        """The tail of the teacher's scores. The crowd and the certainty are still the embedder's."""
        return cls(*models.arrays("second-opinion")["tails"][variant].tolist())

    def passed_once_in(self, comparisons: float) -> float:
        return self.base + self.slope * math.log(comparisons)

    def extra_score(self, certainty: float, sample: np.ndarray | None) -> float:
        """How much more a face needs because it shows little or resembles many, as with blur or pose."""
        doubt = DOUBT_WEIGHT * max(self.min_certainty - certainty, 0)
        if sample is None or len(sample) < MIN_SAMPLE:
            return doubt
        # The best third of fewer people score a little lower, but vary by about as much more.
        usual = self.crowd_base + self.crowd_slope * math.log(max(len(sample), FULL_SAMPLE))
        return doubt + CROWDING_WEIGHT * max(float(crowd(sample)) - usual - CROWD_NOISE, 0)


@dataclass(frozen=True)
class Threshold:
    """What a name takes: a score, and a lead over the runner-up."""

    score: float
    lead: float
    usual: float  # the score for a clear face that resembles few

    @classmethod
    def of(
        cls,
        tail: Tail,
        rate: float,
        templates: int,
        certainty: float = 1,
        sample: np.ndarray | None = None,
        min_gallery: int = MIN_GALLERY,
    ) -> Self:
        """The threshold for one face.

        `sample` holds the face's scores with some of the gallery, one for each person.
        """
        # A stranger has one chance for each template, so each may err at only its share of the rate.
        usual = tail.passed_once_in(max(templates, min_gallery) / rate)
        return cls(usual + tail.extra_score(certainty, sample), LEAD * tail.slope, usual)

    def is_met(self, scores: Sequence[float]) -> bool:
        """Whether these scores earn a name. They are given best first, one for each person."""
        best, runner_up, *_ = [*scores, -math.inf, -math.inf]
        return best >= self.score and best - runner_up >= self.lead
