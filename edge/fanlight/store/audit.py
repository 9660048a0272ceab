"""Who changed or exported what, and when."""

import os
import pwd
import time
from functools import cache
from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import iso_time
from fanlight.store.database import Store


@cache
def _account() -> str:
    try:
        return os.environ.get("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # in a container
        return str(os.getuid())


def note(db: Database, action: str, person: str | None = None) -> None:
    """Call this inside the transaction that makes the change."""
    db.execute("insert into audit values (null, ?, ?, ?, ?)", [time.time(), _account(), action, person])


def entries(store: Store, person: str | None = None) -> list[dict[str, Any]]:
    with store.reading() as db:
        rows = db.table("audit").rows_where(
            ":person is null or person = :person", {"person": person}, "id", "time, actor, action, person"
        )
        return [row | {"time": iso_time(row["time"])} for row in rows]
