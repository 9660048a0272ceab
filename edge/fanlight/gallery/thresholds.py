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
CROWD_NOISE = 0.005
CROWDING_WEIGHT = 1.5  # when a face's runners-up score higher, its rare false matches rise by more still
DOUBT_WEIGHT = 0.5  # for each step of certainty below the faces that the tail was fitted to
LEAD = 2  # over the runner-up, in units of the tail's slope


def crowd(scores: np.ndarray) -> np.ndarray:
    """The runners-up's mean score, along the last axis."""
    return np.sort(np.partition(scores, -CROWD)[..., -CROWD:])[..., :-1].mean(-1)


class Tail(NamedTuple):
    """How high strangers score with one variant of a matcher, as fitted to other people."""

    base: float  # two strangers pass base + slope * log(n) once in n comparisons
    slope: float
    crowd_base: float  # and among n people, a face's runners-up score crowd_base + crowd_slope * log(n)
    crowd_slope: float
    least_certainty: float

    @classmethod
    def of(cls, matcher: Matcher, variant: int) -> Self:
        return cls(*models.arrays("thresholds")[matcher.name][variant].tolist())

    def surcharge(self, certainty: float, sample: np.ndarray | None) -> float:
        """A face needs more if it shows little, or resembles many: for blur, pose or a group the model knows less."""
        doubt = DOUBT_WEIGHT * max(self.least_certainty - certainty, 0)
        if sample is None or len(sample) < 3 * CROWD:
            return doubt
        usual = self.crowd_base + self.crowd_slope * math.log(len(sample))
        return doubt + CROWDING_WEIGHT * max(float(crowd(sample)) - usual - CROWD_NOISE, 0)


@dataclass(frozen=True)
class Threshold:
    score: float
    lead: float

    @classmethod
    def of(
        cls, tail: Tail, rate: float, templates: int, certainty: float = 1, sample: np.ndarray | None = None
    ) -> Self:
        """`sample` holds the face's scores with some of the gallery, one for each person."""
        # A stranger has one chance for each template, so each may err at only its share of the rate.
        score = tail.base + tail.slope * math.log(max(templates, MIN_GALLERY) / rate)
        return cls(score + tail.surcharge(certainty, sample), LEAD * tail.slope)

    def is_met(self, scores: Sequence[float]) -> bool:
        """By these scores, best first and one for each person."""
        best, runner_up, *_ = [*scores, -math.inf, -math.inf]
        return best >= self.score and best - runner_up >= self.lead
