"""The enrolled people and their consent."""

import datetime
import time
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from sqlite_utils import Database

from fanlight.core.errors import RecordError
from fanlight.store import audit
from fanlight.store.database import Store

LONGEST_TEXT = 200


@dataclass(frozen=True)
class Person:
    id: str
    consent: str
    name: str | None = None
    expires: datetime.date | None = None


def tidy(text: str) -> str:
    """One spelling for text that looks the same: a Mac stores an accent in a file name apart from its letter."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fault_in(text: str) -> str | None:
    """What makes a tidied id or name unfit to keep, if anything does."""
    if not text:
        return "is empty"
    if len(text) > LONGEST_TEXT:
        return f"is longer than {LONGEST_TEXT} characters"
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
    if db.execute("insert into people values (?, ?, ?, ?, ?) on conflict do nothing", row).rowcount:
        audit.note(db, "enrolled", person.id)


def _with_standing(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"expired": bool(record["expires"]) and record["expires"] < datetime.date.today().isoformat()}


def require(db: Database, person: str) -> dict[str, Any]:
    records = [] if fault_in(person := tidy(person)) else list(db.table("people").rows_where("id = ?", [person]))
    if not records:
        raise RecordError(f"Nobody has the id {person!r}; `fanlight people list` shows who is enrolled")
    return _with_standing(records[0])


def listing(store: Store) -> list[dict[str, Any]]:
    sql = (
        "select id, name, consent, expires, (select count(*) from faces where person = people.id) as photos from people"
    )
    with store.reading() as db:
        return [_with_standing(record) for record in db.query(f"{sql} order by id")]


def update(db: Database, person: str, fields: dict[str, str | None], action: str) -> None:
    if db.table("people").count_where("id = ?", [person]):
        audit.note(db, action, person)
        changes = fields | ({"consented_at": time.time()} if "consent" in fields else {})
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
