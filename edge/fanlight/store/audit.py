"""The audit log: who signed in, and who changed, exported or looked at what, and when."""

import os
import pwd
import re
import time
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from fanlight.core.clock import iso_time
from fanlight.store.connection import as_row
from fanlight.store.database import Store

PERSON_LOOK_SECONDS, LIST_LOOK_SECONDS = 300, 3600
actor = ContextVar[str | None]("actor", default=None)  # who is signed in; otherwise the system's account is named


@dataclass(frozen=True)
class AuditEntry:
    """One line of the log. Its `action` never holds a name, so that erasing `person` leaves nothing of them."""

    time: float
    actor: str
    action: str
    person: str | None

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"time": iso_time(self.time)}


@dataclass(frozen=True)
class NumberedEntry(AuditEntry):
    """A line with its place in the log."""

    id: int


@cache
def _account() -> str:
    try:
        return os.environ.get("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # in a container
        return str(os.getuid())


def who() -> str:
    """Whom a change made now is put down to."""
    return actor.get() or _account()


def note(store: Store, action: str, person: str | None = None) -> None:
    """Add a line. Call this inside the transaction that makes the change, if there is one."""
    store.db.insert("audit", [as_row(AuditEntry(time.time(), who(), action, person))])


def note_look(store: Store, action: str, person: str | None = None) -> None:
    """Add a line for a look, unless the same has just been noted: pages reload, and programs poll."""
    whose, seconds = ("person = :person", PERSON_LOOK_SECONDS) if person else ("person is null", LIST_LOOK_SECONDS)
    where = f"actor = :actor and time between :since and :now and action = :action and {whose}"
    values = {"actor": who(), "since": time.time() - seconds, "now": time.time(), "action": action, "person": person}
    if not store.db.count("audit", where, values):
        with store.writing(exclusive=False):
            note(store, action, person)


def entries(store: Store, person: str | None = None) -> list[AuditEntry]:
    """All lines, or one person's, oldest first."""
    where, values = ("true", []) if person is None else ("person = ?", [person])
    return store.db.records(AuditEntry, f"select * from audit where {where} order by id", values)


def latest(store: Store, limit: int, person: str = "", text: str = "", before: int = 0) -> list[NumberedEntry]:
    """The newest lines: of all, or those about a person, with some text in them, or before a line's number."""
    wanted = {
        "person = :person": person,
        "lower(actor || ' ' || action) like lower(:text) escape '!'": text,
        "id < :before": before,
    }
    where = " and ".join(condition for condition, value in wanted.items() if value) or "true"
    values = {"person": person, "text": "%" + re.sub("[!%_]", r"!\g<0>", text) + "%", "before": before, "limit": limit}
    return store.db.records(NumberedEntry, f"select * from audit where {where} order by id desc limit :limit", values)
