"""An import from a browser: it holds the files until someone confirms it. `upload_worker` does the rest."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fanlight.core.errors import PhotoError, RecordError
from fanlight.core.text import tidy
from fanlight.gallery import upload_notes
from fanlight.gallery.folders import Entry
from fanlight.gallery.importing import Import, Intake, SetClasses
from fanlight.gallery.roster import Roster, Row
from fanlight.store import audit, uploads
from fanlight.store.consent_answers import Answer
from fanlight.store.database import Store
from fanlight.store.uploads import RosterHead, State, StoredPhoto, StoredRow, StoredUpload

MAX_PHOTOS = 100_000
MAX_BYTES = 4_000_000_000  # of one upload's photos
MAX_PATH_LENGTH = 500
BATCH_BYTES = 8_000_000  # in a transaction
ERASED = "it may have been of someone who has since been erased"


def begin(store: Store, intake: Intake) -> StoredUpload:
    """Hold a roster, if there is one, and what was said about it. The photos follow."""
    head, rows = None, list[StoredRow]()
    if roster := intake.roster:
        head = RosterHead(
            roster.name, roster.consent_headings, roster.has_expiry, roster.unused_columns, roster.has_classes
        )
        rows = [StoredRow(**vars(row)) for row in roster.rows.values()]
    upload = StoredUpload(audit.who(), store.clock.now(), intake.statement, intake.groups, intake.retire, head)
    uploads.add(store, upload, rows)
    return upload


def in_state(store: Store, uid: str, state: State) -> StoredUpload | None:
    """The upload, unless another request or process has moved it on."""
    return upload if (upload := uploads.find(store, uid)) and upload.state == state else None


def add_photos(store: Store, uid: str, entries: Sequence[Entry]) -> None:
    if len(entries) > MAX_PHOTOS:
        raise RecordError(f"One import takes up to {MAX_PHOTOS:,} photos")
    for batch in _batches(entries):
        with store.writing():
            if not (upload := in_state(store, uid, "receiving")):
                raise RecordError("That import takes no more photos: it was discarded, or has all of its files")
            size = uploads.bytes_held(store, uid) + sum(len(content) for _, content in batch)
            uploads.require_room(store, size)
            upload = uploads.save(store, replace(upload, photos=uploads.add_photos(store, uid, batch)))
            if upload.photos > MAX_PHOTOS or size > MAX_BYTES:
                raise RecordError(f"One import takes up to {MAX_PHOTOS:,} photos, and {MAX_BYTES / 1e9:g} GB of them")


def _batches(entries: Iterable[Entry]) -> Iterator[list[tuple[StoredPhoto, bytes]]]:
    batch, size = [], 0
    for entry in entries:
        try:
            content, fault = b"" if entry.fault else entry.read(), entry.fault
        except PhotoError as error:
            content, fault = b"", str(error)
        if not (path := tidy(str(entry.file))).isprintable() or len(path) > MAX_PATH_LENGTH:
            path = "".join(filter(str.isprintable, path))[-MAX_PATH_LENGTH:]
            entry, content, fault = Entry(Path(path)), b"", "its name is too long, or holds a control character"
        batch.append((StoredPhoto(path, hashlib.sha256(content).hexdigest(), entry.folder, fault), content))
        if (size := size + len(content)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def close(store: Store, uid: str) -> None:
    """Say that all of its files have come."""
    with store.writing():
        if upload := in_state(store, uid, "receiving"):
            if not upload.photos and not upload.roster:
                raise RecordError("There are no photos among those files")
            uploads.save(store, replace(upload, state="waiting"))


def ids_in_roster(store: Store, uid: str) -> Collection[str]:
    return {row.id for row in uploads.rows(store, uid)}


def intake_of(store: Store, upload: StoredUpload) -> Intake:
    """What is now held for an upload. Each photo is read when it is wanted."""
    entries = [
        Entry(Path(each.path), each.folder, each.fault, load=partial(uploads.content, store, each.id))
        if each.path
        else Entry(Path(f"photo {number}"), fault=ERASED)
        for number, each in enumerate(uploads.photos(store, upload.uid), 1)
    ]
    roster = None
    if upload.roster:
        rows = {row.id: Row(**vars(row)) for row in uploads.rows(store, upload.uid)}
        roster = Roster(rows=rows, **vars(upload.roster))
    return Intake(entries, roster, upload.statement, upload.groups, upload.retire)


def set_answers(store: Store, uid: str, answers: Sequence[Answer]) -> None:
    """Store answers. They count for this upload alone, and are remembered only if it is confirmed."""
    with store.writing():
        if upload := in_state(store, uid, "waiting"):
            uploads.save(store, replace(upload, answers=tuple(answers)))


def confirm(store: Store, uid: str, shown: str, set_classes: SetClasses | None) -> bool:
    """Apply the roster, and let the photos be enrolled. Saying it again changes nothing.

    `shown` is the fingerprint of the preview. If that no longer holds, nothing is done, and the result is False.
    """
    with store.writing():
        if not (upload := in_state(store, uid, "waiting")):
            return True
        job = Import(store, intake := intake_of(store, upload), upload.answers)
        changes = upload_notes.of_changes(job.preview(), intake)
        if upload_notes.fingerprint(changes) != shown:
            return False
        job.apply(set_classes)
        uploads.add_notes(store, uid, changes)
        uploads.save(store, replace(upload, state="enrolling", actor=audit.who()))
    return True


def discard(store: Store, uid: str) -> None:
    """Delete all that is held for an upload. What it has already imported stays."""
    with store.writing():
        if upload := uploads.find(store, uid):
            uploads.save(store, replace(upload, state="discarded"))
    if upload:
        uploads.delete(store, uid)
