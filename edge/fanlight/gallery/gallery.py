"""Says who a face is, or that it is nobody enrolled."""

import datetime
from dataclasses import dataclass

from fanlight.core.settings import Settings
from fanlight.core.values import Match
from fanlight.gallery import templates, trust
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import MATCHERS, Probe
from fanlight.store.database import Store


@dataclass(frozen=True)
class _Snapshot:
    version: tuple[int, datetime.date]
    index: Index
    names: dict[str, str]


class Gallery:
    """The gallery as last loaded. One thread may refresh it while another matches."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.matcher, self._settings = MATCHERS[settings.matcher](), settings
        self._snapshot = self._load(store)

    @property
    def people(self) -> int:
        return self._snapshot.index.people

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
            return _Snapshot(version, templates.load_index(db, self.matcher.model, version[1]), names)

    def threshold(self, probe: Probe) -> float:
        return trust.threshold(self._settings.false_name_rate, len(self._snapshot.index.owners), probe.certainty)

    def match(self, probe: Probe) -> Match:
        bar = self.threshold(probe)
        found = self._snapshot.index.candidates(probe.vector, self._settings.search, bar + trust.MARGIN)
        named = found and found[0].score >= bar and (len(found) == 1 or found[0].score - found[1].score >= trust.MARGIN)
        return Match(found[0].person if named else None, found)


def _version(store: Store) -> tuple[int, datetime.date]:
    """The date is part of it, because consent expires at midnight."""
    with store.reading() as db:
        return db.execute("select revision from gallery").fetchone()[0], datetime.date.today()
