"""Adds photos to the gallery."""

import datetime
import hashlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fanlight.core import models
from fanlight.core.errors import ConsentError, PhotoError
from fanlight.core.images import to_jpeg
from fanlight.core.photos import decode_photo
from fanlight.core.settings import Settings
from fanlight.gallery import consent, indexing
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.folders import Entry
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.loading import LoadedModel
from fanlight.gallery.lookalikes import Lookalikes
from fanlight.gallery.matchers import BARE, MATCHERS
from fanlight.gallery.portraits import Portrait, take_portrait
from fanlight.harvest.finder import FaceFinder
from fanlight.store import attention, audit, faces, people, templates
from fanlight.store.database import Store
from fanlight.store.faces import StoredFace

if TYPE_CHECKING:
    from fanlight.gallery.describing import Result

BATCH = 32  # photos in a transaction: each commit waits for the disk
MIN_PARALLEL = 1000  # photos; for fewer, the start of more processes would cost over a tenth of the work
CROP_QUALITY = 95
Identify = Callable[[Entry], NewPerson]


@dataclass
class Outcome:
    """What became of one photo."""

    file: Path
    person: str | None = None
    error: str | None = None
    added: bool = False  # not if the gallery already had this photo
    gained_consent: bool = False  # with this photo
    warnings: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"file": str(self.file)} | (
            {"error": self.error} if self.error else {"person": self.person}
        )
        line |= {"consent": "gained"} if self.gained_consent else {}
        return line | ({"warnings": self.warnings} if self.warnings else {})


class _Photo:
    """One entry, with what is known of it so far. Its bytes are not kept, since a batch of them may be large."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.outcome, self.digest = entry, Outcome(entry.file), ""

    def read(self) -> bytes:
        self.digest = hashlib.sha256(content := self.entry.read()).hexdigest()
        return content


@dataclass(frozen=True, eq=False)
class _Accepted:
    """A photo that is fit to enrol, on its way to the store."""

    outcome: Outcome
    person: NewPerson
    digest: str
    portrait: Portrait
    templates: list[np.ndarray] | None = None  # if another process has made them


@contextmanager
def _refusing(outcome: Outcome) -> Iterator[None]:
    """Turn a fault in one photo or one person's consent into that photo's refusal, so that the rest go on."""
    try:
        yield
    except (PhotoError, ConsentError) as error:
        outcome.person, outcome.error = None, str(error)


class Enroller:
    """Finds the face in each photo, and stores it with its templates under its person.

    Give it the `gallery` if one is in memory, and it need not read the templates to look for look-alikes.
    """

    def __init__(self, store: Store, settings: Settings, gallery: Gallery | None = None) -> None:
        self._store, self._matcher = store, gallery.matcher if gallery else MATCHERS[settings.matcher]()
        self._finder = FaceFinder(models.network)
        if gallery:
            gallery.refresh(store)
            index = gallery.index
        else:
            indexing.bring_up_to_date(store, self._matcher)
            index = LoadedModel(self._matcher.models[BARE]).refreshed(store, datetime.date.today()).index
        self._lookalikes = Lookalikes(store, self._matcher, index)

    def enrol(self, entries: Sequence[Entry], identify: Identify) -> Iterator[Outcome]:
        """An outcome for each entry, in order, once it is safely stored. `identify` may refuse with a PhotoError."""
        since, photos = templates.last_id(self._store), [_Photo(entry) for entry in entries]
        with closing(self._described_ahead(photos, identify)) as ahead:
            for start in range(0, len(photos), BATCH):
                batch = {photo: next(ahead, None) for photo in photos[start : start + BATCH]}
                if accepted := self._examine(batch, identify):
                    # Stage by stage, and not photo by photo, since a network runs faster while it is in the cache.
                    vectors = [each.templates or self._matcher.templates(each.portrait.crop) for each in accepted]
                    self._compare(accepted, vectors)
                    self._save(accepted, vectors)
                yield from (photo.outcome for photo in batch)
        for model in self._matcher.models:
            indexing.rebalance(self._store, model, since)

    def _described_ahead(self, photos: list[_Photo], identify: Identify) -> Generator["Result", None, None]:
        """What other processes make of the photos. It only spares work: each is still judged when its turn comes."""
        if len(photos) >= MIN_PARALLEL:
            from fanlight.gallery import describing

            if (processes := describing.process_count()) > 1:
                yield from describing.described(self._new_contents(photos, identify), self._matcher, processes)

    def _new_contents(self, photos: list[_Photo], identify: Identify) -> Iterator[bytes | None]:
        """The bytes of each photo, or None if it would now be refused or is already held."""
        for start in range(0, len(photos), BATCH):
            owners = dict[_Photo, str]()
            for photo in (batch := photos[start : start + BATCH]):
                with suppress(PhotoError, ConsentError):
                    owners[photo] = identify(photo.entry).id
            barred = consent.barred(self._store, owners.values())
            for photo in batch:
                content = None
                with suppress(PhotoError):
                    content = photo.read() if photo in owners and owners[photo] not in barred else None
                yield None if not content or faces.has(self._store, owners[photo], photo.digest) else content

    def _examine(self, batch: dict[_Photo, "Result"], identify: Identify) -> list[_Accepted]:
        """The photos that are new and fit to enrol. The outcomes of the others are filled in."""
        owners, accepted = dict[_Photo, NewPerson](), []
        for photo in batch:
            with _refusing(photo.outcome):
                owners[photo] = identify(photo.entry)
        ids = [person.id for person in owners.values()]
        barred, held = consent.barred(self._store, ids), {each.id: each for each in people.with_ids(self._store, ids)}
        for photo, person in owners.items():
            with _refusing(outcome := photo.outcome):
                if person.id in barred:
                    consent.require_not_barred(self._store, person.id)
                content, outcome.person = None if photo.digest else photo.read(), person.id
                if person.id not in held or not faces.has(self._store, person.id, photo.digest):
                    accepted.append(self._accept(photo, person, batch[photo], content))
                    outcome.warnings += accepted[-1].portrait.warnings
                    continue
                if held[person.id].consent_state == "none":
                    outcome.warnings.append("no consent is on record, so they are not matched")
                if person.groups:
                    consent.add(self._store, person)
        return accepted

    def _accept(self, photo: _Photo, person: NewPerson, result: "Result", content: bytes | None) -> _Accepted:
        """Take another process's result, or else find the face here."""
        if isinstance(result, PhotoError):
            raise result
        if result:
            return _Accepted(photo.outcome, person, photo.digest, result.portrait, result.templates)
        portrait = take_portrait(self._finder, decode_photo(content or photo.read()).image)
        return _Accepted(photo.outcome, person, photo.digest, portrait)

    def _compare(self, accepted: list[_Accepted], vectors: list[list[np.ndarray]]) -> None:
        found = self._lookalikes.check(
            [each.person.id for each in accepted], np.stack([each[BARE] for each in vectors])
        )
        for each, warnings in zip(accepted, found, strict=True):
            each.outcome.warnings += warnings

    def _save(self, accepted: list[_Accepted], vectors: list[list[np.ndarray]]) -> None:
        store, added, faults = self._store, {}, {}
        with store.writing():
            for each, made in zip(accepted, vectors, strict=True):
                with _refusing(outcome := each.outcome):
                    person, outcome.gained_consent = self._consenting(each.person)
                    jpeg = to_jpeg(each.portrait.crop, CROP_QUALITY)
                    if face := faces.add(store, StoredFace(person.id, each.digest, each.portrait.quality, jpeg)):
                        added[face], faults[face], outcome.added = made, each.portrait.faults, True
                        audit.note(store, "photo added", person.id)
                    if person.expired:
                        outcome.warnings.append(f"their consent ended on {person.expires}, so they are not matched")
            indexing.add(store, self._matcher.models, added)
            attention.note_faults(store, faults)

    def _consenting(self, new: NewPerson) -> tuple[people.Person, bool]:
        """Their record, made if need be, and whether this gave them consent.

        No face is stored without consent, even if that ended a moment ago.
        """
        held = people.find(self._store, new.id)
        if new.consent is None and not (held and held.consent_state == "given"):
            raise ConsentError(f"no consent is on record for {new.id}")
        if held and held.consent_state != "given":
            consent.give(self._store, new.id, new.consent or "")
        return consent.add(self._store, new), not held or held.consent_state != "given"
