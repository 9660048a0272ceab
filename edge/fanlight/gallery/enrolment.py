"""Adds photos to the gallery."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fanlight.core import models
from fanlight.core.errors import PhotoError
from fanlight.core.images import to_jpeg
from fanlight.core.photos import decode_photo, read_bytes
from fanlight.core.settings import Settings
from fanlight.gallery import people, templates
from fanlight.gallery.folders import Entry
from fanlight.gallery.lookalikes import Lookalikes
from fanlight.gallery.matchers import BARE, MATCHERS
from fanlight.gallery.people import Person
from fanlight.gallery.portraits import Portrait, take_portrait
from fanlight.harvest.finder import FaceFinder
from fanlight.store import audit
from fanlight.store.database import Store

BATCH = 32  # photos in a transaction: each commit waits for the disk
CROP_QUALITY = 95


@dataclass
class Outcome:
    file: Path
    person: str | None = None
    error: str | None = None
    added: bool = False  # not if the gallery already had this photo
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Accepted:
    outcome: Outcome
    person: Person
    digest: str
    portrait: Portrait
    templates: list[np.ndarray]


class Enroller:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._matcher = store, MATCHERS[settings.matcher]()
        self._finder = FaceFinder(models.network)
        templates.bring_up_to_date(store, self._matcher)
        self._lookalikes = Lookalikes(store, self._matcher)

    def enrol(self, entries: Sequence[Entry], identify: Callable[[Entry], Person]) -> Iterator[Outcome]:
        """An outcome for each entry, in order, once it is safely stored. `identify` may refuse with a PhotoError."""
        since = templates.last_id(self._store)
        for start in range(0, len(entries), BATCH):
            outcomes, accepted = [], []
            for entry in entries[start : start + BATCH]:
                outcomes.append(outcome := Outcome(entry.file))
                try:
                    accepted += self._examine(outcome, identify(entry), entry.content)
                except PhotoError as error:
                    outcome.error = str(error)
            if accepted:
                self._compare(accepted)
                self._save(accepted)
            yield from outcomes
        for model in self._matcher.models:
            templates.settle(self._store, model, since)

    def _examine(self, outcome: Outcome, person: Person, content: bytes | None) -> list[_Accepted]:
        content = read_bytes(outcome.file) if content is None else content
        digest = hashlib.sha256(content).hexdigest()
        with self._store.reading() as db:
            held = db.table("faces").count_where("person = ? and digest = ?", [person.id, digest])
        portrait = None if held else take_portrait(self._finder, decode_photo(content).image)
        outcome.person = person.id
        if portrait is None:
            if person.groups:
                with self._store.writing() as db:
                    people.add_if_new(db, person)
            return []
        outcome.warnings += portrait.warnings
        return [_Accepted(outcome, person, digest, portrait, self._matcher.templates(portrait.crop))]

    def _compare(self, accepted: list[_Accepted]) -> None:
        found = self._lookalikes.check(
            [each.person.id for each in accepted], np.stack([each.templates[BARE] for each in accepted])
        )
        for each, warnings in zip(accepted, found, strict=True):
            each.outcome.warnings += warnings

    def _save(self, accepted: list[_Accepted]) -> None:
        with self._store.writing() as db:
            vectors = {}
            for each in accepted:
                people.add_if_new(db, each.person)
                jpeg = to_jpeg(each.portrait.crop, CROP_QUALITY)
                if face := people.add_face(db, each.person.id, each.digest, each.portrait.quality, jpeg):
                    vectors[face], each.outcome.added = each.templates, True
                    audit.note(db, "photo added", each.person.id)
                if (record := people.require(db, each.person.id))["expired"]:
                    each.outcome.warnings.append(f"their consent ended on {record['expires']}, so they are not matched")
            templates.add(db, self._matcher.models, vectors)
