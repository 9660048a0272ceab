"""Says who a face is, or that it is nobody enrolled."""

import datetime
from dataclasses import dataclass

from fanlight.core.settings import Settings
from fanlight.core.values import Match
from fanlight.gallery import templates
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import BARE, MATCHERS, Probe
from fanlight.gallery.trust import Bar, Tail
from fanlight.store.database import Store


@dataclass(frozen=True)
class _Snapshot:
    version: tuple[int, datetime.date]
    shelves: list[Index]
    names: dict[str, str]


class Gallery:
    """The gallery as last loaded. One thread may refresh it while another matches."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.matcher, self._settings = MATCHERS[settings.matcher](), settings
        self._snapshot = self._load(store)

    @property
    def people(self) -> int:
        return self._snapshot.shelves[BARE].people

    def name_of(self, person: str | None) -> str | None:
        return None if person is None else self._snapshot.names.get(person)

    def refresh(self, store: Store) -> None:
        if _version(store) != self._snapshot.version:
            self._snapshot = self._load(store)

    def _load(self, store: Store) -> _Snapshot:
        templates.bring_up_to_date(store, self.matcher)
        with store.reading() as db:
            version = _version(store)
            names = dict(db.execute("select id, name from people").fetchall())
            shelves = [templates.load_index(db, model, version[1]) for model in self.matcher.models]
            return _Snapshot(version, shelves, names)

    def match(self, probe: Probe, tries: int = 1) -> Match:
        """One who is matched several times has as many chances of a false name, so those `tries` share the rate."""
        index = self._snapshot.shelves[probe.shelf]
        tail, rate = Tail.of(self.matcher, probe.shelf), self._settings.false_name_rate / tries
        bar = Bar.of(tail, rate, len(index.owners), probe.certainty, index.sample_scores(probe.vector))
        # Just under the bar, a stranger is still so rare that searching on would seldom find anyone better.
        found = index.candidates(probe.vector, self._settings.search, bar.score - bar.lead)
        return Match(found[0].person if bar.is_met([each.score for each in found]) else None, found, bar.score)


def _version(store: Store) -> tuple[int, datetime.date]:
    """The date is part of it, because consent expires at midnight."""
    with store.reading() as db:
        return db.execute("select revision from gallery").fetchone()[0], datetime.date.today()
