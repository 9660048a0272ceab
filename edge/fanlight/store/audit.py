"""The audit log: who changed or exported what, and when."""

import os
import pwd
import time
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from fanlight.core.clock import iso_time
from fanlight.store.connection import as_row
from fanlight.store.database import Store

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


def entries(store: Store, person: str | None = None) -> list[AuditEntry]:
    """All lines, or one person's, oldest first."""
    where, values = ("true", []) if person is None else ("person = ?", [person])
    return store.db.records(AuditEntry, f"select * from audit where {where} order by id", values)


def latest(store: Store, limit: int) -> list[AuditEntry]:
    return store.db.records(AuditEntry, "select * from audit order by id desc limit ?", [limit])
