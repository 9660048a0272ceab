"""Who changed or exported what, and when."""

import os
import pwd
import time
from functools import cache

from sqlite_utils import Database


@cache
def _account() -> str:
    try:
        return os.environ.get("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # in a container
        return str(os.getuid())


def note(db: Database, action: str, person: str | None = None) -> None:
    """Call this inside the transaction that makes the change."""
    db.execute("insert into audit values (null, ?, ?, ?, ?)", [time.time(), _account(), action, person])
