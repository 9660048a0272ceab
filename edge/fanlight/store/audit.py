"""Who changed or exported what, and when."""

import os
import pwd
import time
from contextvars import ContextVar
from functools import cache
from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import iso_time
from fanlight.store.database import Store

actor = ContextVar[str | None]("actor", default=None)  # who is signed in; otherwise the system's account is named


@cache
def _account() -> str:
    try:
        return os.environ.get("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # in a container
        return str(os.getuid())


def note(db: Database, action: str, person: str | None = None) -> None:
    """Call this inside the transaction that makes the change."""
    db.execute("insert into audit values (null, ?, ?, ?, ?)", [time.time(), actor.get() or _account(), action, person])


def entries(store: Store, person: str | None = None) -> list[dict[str, Any]]:
    with store.reading() as db:
        rows = db.table("audit").rows_where(
            ":person is null or person = :person", {"person": person}, "id", "time, actor, action, person"
        )
        return [row | {"time": iso_time(row["time"])} for row in rows]


def latest(store: Store, most: int) -> list[dict[str, Any]]:
    with store.reading() as db:
        return list(db.query("select time, actor, action, person from audit order by id desc limit ?", [most]))
