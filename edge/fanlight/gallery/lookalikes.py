"""Spots the mistakes of enrolment: a photo filed under the wrong person, or one person under two ids."""

import datetime

import numpy as np

from fanlight.gallery.index import Index
from fanlight.gallery.matchers import BARE, Matcher
from fanlight.gallery.thresholds import Tail, Threshold
from fanlight.store import templates
from fanlight.store.database import Store

FALSE_ALARMS = 0.0002  # stricter than a door, or a large intake would bury its true warnings in false ones
AGREEING_RATE = 0.04  # in the smallest gallery, which is once in 10,000 pairs of strangers


def alike_score(matcher: Matcher, count: int) -> float:
    """The score above which two photos, among so many, are likely to be of one person."""
    return Threshold.of(Tail.of(matcher, BARE), FALSE_ALARMS, count).score


def agreeing_score(matcher: Matcher) -> float:
    """The lower score that two photos need if their names already say that they are of one person."""
    return Threshold.of(Tail.of(matcher, BARE), AGREEING_RATE, 1).score


class Lookalikes:
    """Compares each new template with those of the index, with those of expired people, and with earlier new ones."""

    def __init__(self, store: Store, matcher: Matcher, index: Index) -> None:
        expired, vectors = templates.of_expired(store, matcher.models[BARE], datetime.date.today())
        self._blocks = [block.vectors for block in index.blocks] + ([vectors] if expired else [])
        self._matcher, self._owners = matcher, index.owners + expired

    def check(self, people: list[str], vectors: np.ndarray) -> list[list[str]]:
        """The warnings for each new template, against all that came before it."""
        before = len(self._owners)
        self._blocks.append(vectors)
        self._owners += people
        scores = np.concatenate([vectors @ block.T for block in self._blocks], axis=1)
        owners = np.array(self._owners, object)
        alike = alike_score(self._matcher, len(owners))
        return [
            self._warnings(person, scores[at, : before + at], owners[: before + at], alike)
            for at, person in enumerate(people)
        ]

    def _warnings(self, person: str, scores: np.ndarray, owners: np.ndarray, alike: float) -> list[str]:
        own, warnings = owners == person, []
        others = np.where(own, -np.inf, scores)
        if len(others) and others.max() >= alike:
            warnings.append(
                f"it looks like {owners[others.argmax()]}; if they are one person, the door will name neither"
            )
        if own.any() and scores[own].max() < self._matcher.ONE_PERSON:
            warnings.append(f"it does not look like the other photos of {person}")
        return warnings
