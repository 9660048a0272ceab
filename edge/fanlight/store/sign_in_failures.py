"""Wrong passwords of the last few minutes, counted where every process of a hub sees them."""

import secrets
import time

from fanlight.core.errors import RateLimitError
from fanlight.store.database import Store

KEEP_SECONDS = 300
MAX_FOR_BOTH, MAX_FROM_ADDRESS, MAX_FOR_NAME = 5, 20, 50  # so that one guesser cannot lock the owner out


def add(store: Store, name_hash: str, address: str) -> str:
    """Count an attempt as a failure before it is checked, so that several processes cannot each allow a last one."""
    now = time.time()
    with store.writing():
        store.db.execute("delete from sign_in_failures where time not between ? and ?", [now - KEEP_SECONDS, now + 60])
        for where, limit in (
            ("name_hash = :name and address = :address", MAX_FOR_BOTH),
            ("address = :address", MAX_FROM_ADDRESS),
            ("name_hash = :name", MAX_FOR_NAME),
        ):
            if store.db.count("sign_in_failures", where, {"name": name_hash, "address": address}) >= limit:
                raise RateLimitError("Too many wrong passwords. Wait five minutes")
        row = {"id": (attempt := secrets.token_hex(16)), "time": now, "name_hash": name_hash, "address": address}
        store.db.insert("sign_in_failures", [row])
    return attempt


def remove(store: Store, attempt: str) -> None:
    """Take back an attempt that turned out to be right."""
    store.db.execute("delete from sign_in_failures where id = ?", [attempt])
