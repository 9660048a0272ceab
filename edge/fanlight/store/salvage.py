"""What a new or restored database takes over from the one whose place it takes."""

import json
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fanlight.core.machine import LOW_DISK
from fanlight.store import retention_clock, state
from fanlight.store.damaged_database import DamagedDatabase, Row
from fanlight.store.database import Store

HIT_TABLES = {"people", "outbox", "hits", "counts", "expression_counts", "thumbnails"}
# Not the place in the hub's changes: without it, the door asks for the whole gallery.
SITE_FACTS = ("zone", "keep_days", "odometer", "gallery_fresh_lived")


def everything(old: DamagedDatabase, store: Store) -> None:
    """For a door's empty database. The hub's photos are left, since it sends them quicker than templates are made."""
    known = _facts(old)
    with store.writing() as db:
        for name in SITE_FACTS:
            state.put(db, name, known.get(name))
    for table in ("erased", "accounts", "sessions", "people", "memberships", "audit"):
        _copy(store, table, old.rows(table))
    _copy(store, "faces", _own_faces(old))
    hits(old, store)


def hits(old: DamagedDatabase, store: Store) -> bool:
    """With their counts and their places in the outbox. Returns whether all could be read."""
    known = _facts(old)
    with store.writing() as db:
        now = retention_clock.read(db, store.clock)
        ahead = now - retention_clock.reading(known.get("odometer"), store.clock)
        state.put(db, "last_hit", known.get("last_hit") or state.get(db, "last_hit"))
        ids = dict(db.execute("select uid, id from people").fetchall())
        queued = set(db.execute("select destination, kind, record from outbox").fetchall())

    def aged(rows: Iterable[Row]) -> Iterable[Row]:
        return (row | {"lived": min((row["lived"] or 0) + ahead, now)} for row in rows)

    letters = (row for row in old.rows("outbox") if (row["destination"], row["kind"], row["record"]) not in queued)
    _copy(store, "outbox", (row | {"sequence": None} for row in aged(letters)))
    # By uid, since an id may have passed to someone else.
    present = {person["id"]: ids.get(person["uid"]) for person in old.rows("people", "id", "uid")}
    _copy(store, "hits", (hit | {"person": present.get(hit["person"])} for hit in aged(old.rows("hits"))))
    for table in ("counts", "expression_counts"):
        _copy(store, table, old.rows(table), "replace")
    _copy(store, "thumbnails", _thumbnails(old, store))
    return not old.harmed & HIT_TABLES


def _copy(store: Store, table: str, rows: Iterable[Row], on_conflict: str = "ignore") -> None:
    with store.writing() as db:
        places = ", ".join(f":{column}" for column in db.table(table).columns_dict)
        for row in rows:
            with suppress(sqlite3.IntegrityError):  # what it belongs to is not here
                db.conn.execute(f"insert or {on_conflict} into {table} values ({places})", row)


def _facts(old: DamagedDatabase) -> dict[str, Any]:
    known = {}
    for fact in old.rows("facts"):
        with suppress(TypeError, ValueError):
            known[fact["name"]] = json.loads(fact["value"])
    return known


def _thumbnails(old: DamagedDatabase, store: Store) -> Iterator[Row]:
    """For as long as they leave the door room to run."""
    for thumbnail in old.rows("thumbnails"):
        if shutil.disk_usage(store.folder).free < LOW_DISK:
            old.harmed.add("thumbnails")
            return
        yield thumbnail


def _own_faces(old: DamagedDatabase) -> Iterator[Row]:
    """SQLite does not check what a value holds, and half a face would match the wrong people."""
    for face in (face for face in old.rows("faces") if not face["from_hub"]):
        if zlib.crc32(face["crop"] or b"") == face["checksum"]:
            yield face
        else:
            old.harmed.add("faces")
