"""Says who a face is, or that it is nobody enrolled."""

import datetime
import threading
from dataclasses import dataclass

import numpy as np

from fanlight.core.clock import DAY
from fanlight.core.settings import Settings
from fanlight.core.values import Match
from fanlight.gallery import indexing
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import BARE, MATCHERS, Probe
from fanlight.gallery.thresholds import Tail, Threshold
from fanlight.harvest.quality import frontality
from fanlight.store import people, retention_clock, state, templates
from fanlight.store.database import Store


@dataclass(frozen=True)
class _Snapshot:
    version: tuple[int, datetime.date]
    variants: list[Index]
    names: dict[str, str]
    min_scores: dict[str, float]


class Gallery:
    """The gallery as last loaded. One thread may refresh it while another matches."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.matcher, self._settings = MATCHERS[settings.matcher](), settings
        self._refreshing = threading.Lock()
        self._snapshot, self.age = self._load(store), _age(store)

    @property
    def is_stale(self) -> bool:
        """After too long without the hub, it may hold people who have since been erased."""
        return self.age is not None and self.age > self._settings.sync.stale_days * DAY

    @property
    def people(self) -> int:
        return self._snapshot.variants[BARE].people

    def name_of(self, person: str | None) -> str | None:
        return None if person is None else self._snapshot.names.get(person)

    def refresh(self, store: Store) -> None:
        with self._refreshing:
            age = _age(store)
            if _version(store) != self._snapshot.version:
                self._snapshot = self._load(store)
            self.age = age

    def _load(self, store: Store) -> _Snapshot:
        indexing.bring_up_to_date(store, self.matcher)
        with store.reading():
            version = _version(store)
            variants = [indexing.load_index(store, model, version[1]) for model in self.matcher.models]
            return _Snapshot(version, variants, people.names(store), people.min_scores(store))

    def search(self, crop: np.ndarray, landmarks: np.ndarray) -> Match:
        """For the aligned face of a photo, which has no others to be blended with."""
        return self.match(self.matcher.probe(crop).posed(frontality(landmarks)))

    def match(self, probe: Probe, tries: int = 1) -> Match:
        """One who is matched several times has as many chances of a false name, so those `tries` share the rate."""
        index = self._snapshot.variants[probe.variant]
        tail, rate = Tail.of(self.matcher, probe.variant), self._settings.false_name_rate / tries
        threshold = Threshold.of(tail, rate, len(index.owners), probe.certainty, index.sample_scores(probe.vector))
        # Just under the threshold, a stranger is still so rare that searching on would seldom find anyone better.
        found = index.candidates(probe.vector, self._settings.search, threshold.score - threshold.lead)
        named = not self.is_stale and threshold.is_met([each.score for each in found])
        if named and found[0].score < (needed := self._snapshot.min_scores.get(found[0].person, 0)):
            return Match(None, found, needed)
        return Match(found[0].person if named else None, found, threshold.score)


def _age(store: Store) -> float | None:
    """Seconds since the hub last vouched for the gallery, if there is a hub. A wrong clock does not change it."""
    fresh = state.GALLERY_FRESH_SINCE.get(store)
    return None if fresh is None else retention_clock.read(store) - fresh


def _version(store: Store) -> tuple[int, datetime.date]:
    """What changes whenever the gallery does. The date is part of it, because consent expires at midnight."""
    return templates.revision(store), datetime.date.today()
