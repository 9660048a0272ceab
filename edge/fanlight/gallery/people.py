"""The enrolled people and their consent."""

import datetime
import time
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlite_utils import Database

from fanlight.core.errors import RecordError
from fanlight.store import audit
from fanlight.store.database import Store

MAX_TEXT_LENGTH = 200
EVERYONE = "everyone"


@dataclass(frozen=True)
class Person:
    id: str
    consent: str
    name: str | None = None
    expires: datetime.date | None = None
    groups: tuple[str, ...] = ()  # to join; a new person without any joins EVERYONE


def tidy(text: str) -> str:
    """One spelling for text that looks the same: a Mac stores an accent in a file name apart from its letter."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fault_in(text: str) -> str | None:
    """What makes a tidied id or name unfit to keep, if anything does."""
    if not text:
        return "is empty"
    if len(text) > MAX_TEXT_LENGTH:
        return f"is longer than {MAX_TEXT_LENGTH} characters"
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        return "holds a control character or is not UTF-8"
    return None


def add_if_new(db: Database, person: Person) -> None:
    row = [
        person.id,
        person.name or person.id,
        person.consent,
        time.time(),
        person.expires and person.expires.isoformat(),
    ]
    sql = "insert into people (id, name, consent, consented_at, expires) values (?, ?, ?, ?, ?) on conflict do nothing"
    if db.execute(sql, row).rowcount:
        audit.note(db, "enrolled", person.id)
        _join(db, person.id, groups_or_everyone(person.groups))
    elif not set(person.groups) <= set(held := groups_of(db, person.id)):
        set_groups(db, person.id, [*held, *person.groups])


def add_face(db: Database, person: str, digest: str, quality: float, jpeg: bytes) -> int | None:
    """Returns its id, or None if they already have that photo."""
    inserted = db.execute(
        "insert into faces (person, digest, quality, added_at, crop, checksum) values (?, ?, ?, ?, ?, ?)"
        " on conflict do nothing",
        [person, digest, quality, time.time(), jpeg, zlib.crc32(jpeg)],
    )
    return inserted.lastrowid if inserted.rowcount else None


def _join(db: Database, person: str, groups: Iterable[str]) -> None:
    sql = "insert into memberships select uid, ?, 1 from people where id = ? on conflict do update set current = 1"
    db.conn.executemany(sql, ((group, person) for group in groups))


def group_names(texts: Iterable[str]) -> tuple[str, ...]:
    """In lower case, so that a door and a person who are meant to share a group do."""
    names = tuple(sorted({tidy(text).lower() for text in texts}))
    for name in names:
        if fault := fault_in(name):
            raise RecordError(f"A group's name {fault}")
    return names


def groups_or_everyone(texts: Iterable[str]) -> tuple[str, ...]:
    return group_names(texts) or (EVERYONE,)


def groups_of(db: Database, person: str) -> list[str]:
    sql = "select memberships.name from memberships join people on uid = person where id = ? and current order by 1"
    return [row[0] for row in db.execute(sql, [person])]


def set_groups(db: Database, person: str, groups: Iterable[str]) -> None:
    record = require_own(db, person)
    db.execute("update memberships set current = 0 where person = ?", [record["uid"]])
    _join(db, record["id"], groups_or_everyone(groups))
    audit.note(db, "groups changed", record["id"])


def _with_standing(record: dict[str, Any]) -> dict[str, Any]:
    expired = bool(record["expires"]) and record["expires"] < datetime.date.today().isoformat()
    return record | {"expired": expired, "from_hub": bool(record["from_hub"])}


def require(db: Database, person: str) -> dict[str, Any]:
    records = [] if fault_in(person := tidy(person)) else list(db.table("people").rows_where("id = ?", [person]))
    if not records:
        raise RecordError(f"Nobody has the id {person!r}; `fanlight people list` shows who is enrolled")
    return _with_standing(records[0])


def require_own(db: Database, person: str) -> dict[str, Any]:
    """A change made here to one of the hub's people would be undone by the next from there."""
    if (record := require(db, person))["from_hub"]:
        raise RecordError(f"{record['id']} comes from the hub: change or erase them there, and every door will follow")
    return record


def listing(store: Store, text: str = "", after: str = "", most: int = -1) -> list[dict[str, Any]]:
    """In order of id: those in whose id or name each word of the text occurs, whatever its case or accents."""
    words = _plain(text).split()
    sql = (
        "select id, name, consent, expires, (select count(*) from faces where person = people.id) as photos,"
        " from_hub, uid from people where id > ? and fits(id || ' ' || name) order by id limit ?"
    )

    def fits(held: str) -> bool:
        plain = _plain(held) if words else ""
        return all(word in plain for word in words)

    with store.reading() as db:
        db.conn.create_function("fits", 1, fits)
        return [_with_standing(record) for record in db.query(sql, [after, most])]


def _plain(text: str) -> str:
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return text.casefold()


def update(db: Database, person: str, fields: Mapping[str, object], action: str) -> None:
    if db.table("people").count_where("id = ?", [person]):
        require_own(db, person)
        audit.note(db, action, person)
        changes = dict(fields) | ({"consented_at": time.time()} if "consent" in fields else {})
        db.execute(
            f"update people set {', '.join(f'{field} = ?' for field in changes)} where id = ?",
            [*changes.values(), person],
        )


def rename(store: Store, person: str, field: Literal["id", "name"], text: str) -> None:
    if fault := fault_in(text := tidy(text)):
        raise RecordError(f"The new {field} {fault}")
    with store.writing() as db:
        person = require(db, person)["id"]
        if field == "id" and db.table("people").count_where("id = ?", [text]):
            raise RecordError(f"Someone already has the id {text!r}")
        update(db, person, {field: text}, f"{field} changed")
