"""Rosters and photos that wait to be imported. They lie in the database, so that any of a hub's processes can go on."""

import datetime
import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from fanlight.core.errors import FullError
from fanlight.core.machine import LOW_DISK
from fanlight.store.connection import as_row, stored_as_json
from fanlight.store.consent_answers import Answer
from fanlight.store.database import Store
from fanlight.store.people import new_uid

State = Literal["receiving", "waiting", "enrolling", "done", "stopped", "discarded"]
DELETED_AT_ONCE = 50  # photos; other writers wait meanwhile


@dataclass(frozen=True)
class RosterHead:
    """What a roster has beside its rows."""

    name: str
    consent_headings: list[str]
    has_expiry: bool
    unused_columns: list[str]
    has_classes: bool


@dataclass(frozen=True)
class StoredUpload:
    """One import from a browser, from its first file to its report."""

    actor: str
    touched_at: float
    statement: str | None
    groups: tuple[str, ...] = field(metadata=stored_as_json(tuple))
    retire: bool
    roster: RosterHead | None = field(metadata=stored_as_json(lambda head: RosterHead(**head)))
    answers: tuple[Answer, ...] = field(
        default=(), metadata=stored_as_json(lambda answers: tuple(Answer(**each) for each in answers))
    )
    state: State = "receiving"
    photos: int = 0  # that have come
    done: int = 0  # of them that have been dealt with, in the order in which they came
    added: int = 0
    uid: str = field(default_factory=new_uid)


@dataclass(frozen=True)
class StoredRow:
    """What is used of a roster's row. The file itself, with its other columns, is never stored."""

    number: int
    id: str
    name: str | None
    expires: datetime.date | None = field(
        metadata={"read": datetime.date.fromisoformat, "write": datetime.date.isoformat}
    )
    consent: dict[str, str] = field(metadata=stored_as_json(dict))
    classes: tuple[str, ...] = field(metadata=stored_as_json(tuple))


@dataclass(frozen=True)
class StoredPhoto:
    """An uploaded file, without its content."""

    path: str
    digest: str
    folder: str | None
    fault: str | None
    id: int = 0


@dataclass(frozen=True)
class Note:
    """One line of a preview or a report."""

    kind: str
    person: str = ""
    name: str = ""
    file: str = ""
    detail: str = ""
    id: int = 0


def add(store: Store, upload: StoredUpload, rows: Iterable[StoredRow]) -> None:
    with store.writing():
        store.db.insert("uploads", [as_row(upload)])
        store.db.insert("upload_rows", [as_row(row) | {"upload": upload.uid} for row in rows])


def save(store: Store, upload: StoredUpload) -> StoredUpload:
    """Write an upload that has moved on. Read it in the same transaction."""
    store.db.upsert("uploads", "uid", as_row(upload := replace(upload, touched_at=store.clock.now())))
    return upload


def find(store: Store, uid: str) -> StoredUpload | None:
    return store.db.record(StoredUpload, "select * from uploads where uid = ?", [uid])


def listing(store: Store) -> list[StoredUpload]:
    """The uploads, with the one that has lain longest first."""
    return store.db.records(StoredUpload, "select * from uploads order by touched_at")


def rows(store: Store, uid: str) -> list[StoredRow]:
    return store.db.records(StoredRow, "select * from upload_rows where upload = ? order by number", [uid])


def bytes_held(store: Store, uid: str) -> int:
    return store.db.value("select coalesce(sum(size), 0) from upload_photos where upload = ?", [uid])


def require_room(store: Store, size: int) -> None:
    """Fail unless there is room for an upload of this size. SQLite needs twice that again to clear it."""
    if not store.db.is_shared and shutil.disk_usage(store.folder).free < LOW_DISK + 2 * size:
        raise FullError("The disk has no room for so many photos at once; import them in several parts")


def add_photos(store: Store, uid: str, photos: Sequence[tuple[StoredPhoto, bytes]]) -> int:
    """Store an upload's photos. A photo that is sent again is kept once. Returns how many the upload then has."""
    new = [as_row(photo) | {"upload": uid, "size": len(content), "content": content} for photo, content in photos]
    store.db.insert("upload_photos", [_unnumbered(row) for row in new], "do nothing")
    return store.db.count("upload_photos", "upload = ?", [uid])


def _unnumbered(row: dict) -> dict:
    return {column: value for column, value in row.items() if column != "id"}


def photos(store: Store, uid: str) -> list[StoredPhoto]:
    """An upload's photos, in the order in which they came."""
    sql = "select id, path, digest, folder, fault from upload_photos where upload = ? order by id"
    return store.db.records(StoredPhoto, sql, [uid])


def blank_places(store: Store, uid: str, start: int, count: int) -> set[int]:
    """Which of so many photos from the one at `start`, counted from there, an erasure has taken out."""
    sql = "select path from upload_photos where upload = ? order by id limit ? offset ?"
    if not store.db.count("upload_photos", "upload = ? and path = ''", [uid]):
        return set()
    return {place for place, path in enumerate(store.db.column(sql, [uid, count, start])) if not path}


def content(store: Store, photo: int) -> bytes:
    """An uploaded photo's bytes. Empty once it has been deleted."""
    return store.db.value("select content from upload_photos where id = ?", [photo]) or b""


def add_notes(store: Store, uid: str, notes: Iterable[Note]) -> None:
    store.db.insert("upload_notes", [_unnumbered(as_row(note)) | {"upload": uid} for note in notes])


def notes(store: Store, uid: str) -> list[Note]:
    return store.db.records(Note, "select * from upload_notes where upload = ? order by id", [uid])


def delete_parts(
    store: Store, uid: str, rows: Collection[int], photos: Collection[int], notes: Collection[int]
) -> None:
    """Delete parts of uploads by their numbers.

    A photo leaves a blank in its place, so that `done` still says how far the import has come.
    """
    store.db.execute("delete from upload_rows where upload = ? and number in ?", [uid, list(rows)])
    blank = "path = '', digest = cast(id as text), folder = null, size = 0, content = ?"
    store.db.execute(f"update upload_photos set {blank} where id in ?", [b"", list(photos)])
    store.db.execute("delete from upload_notes where id in ?", [list(notes)])


def delete_files(store: Store, uid: str) -> None:
    """Delete the roster and the photos, a few in each transaction, and have their traces cleared."""
    some = f"select id from upload_photos where upload = ? limit {DELETED_AT_ONCE}"
    while store.db.execute(f"delete from upload_photos where id in ({some})", [uid]):
        pass
    with store.writing():
        store.db.execute("delete from upload_rows where upload = ?", [uid])
        store.db.insert("unscrubbed", [{"uid": uid}])


def delete(store: Store, uid: str) -> None:
    delete_files(store, uid)
    store.db.execute("delete from uploads where uid = ?", [uid])
