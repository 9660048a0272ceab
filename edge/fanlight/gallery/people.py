"""The enrolled people and their consent."""

import datetime
import time
import unicodedata
from dataclasses import dataclass

from sqlite_utils import Database

from fanlight.store import audit

LONGEST_TEXT = 200


@dataclass(frozen=True)
class Person:
    id: str
    consent: str
    name: str | None = None
    expires: datetime.date | None = None
    listed: bool = False  # from a roster, whose word replaces what is on record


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


def save(db: Database, person: Person) -> None:
    expires = person.expires and person.expires.isoformat()
    held = next(db["people"].rows_where("id = ?", [person.id]), None)
    if held is None:
        db.execute(
            "insert into people values (?, ?, ?, ?, ?)",
            [person.id, person.name or person.id, person.consent, time.time(), expires],
        )
        audit.note(db, "enrolled", person.id)
