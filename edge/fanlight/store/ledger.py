"""Writes hits, and their later corrections, each with its place in the outbox."""

import secrets
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import Clock
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import Passage
from fanlight.store import counts, outbox, retention_clock, state
from fanlight.store.database import Store

RECORDS = (
    "select hits.id, uid as person, time, score, sequence, doubted is null as clock_trusted, expression, door,"
    " confirmed, lived, from_hub from hits join people on people.id = hits.person"
)
INSERT = (
    "insert into hits (id, person, time, score, lived, sequence, doubted, expression, door, confirmed)"
    " values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
)


def record(store: Store, passage: Passage, settings: Settings) -> bool:
    """Whether a hit was kept: none is for a stranger, or for someone erased while they walked through."""
    with store.writing() as db:
        named = bool(passage.person and db.table("people").count_where("id = ?", [passage.person]))
        if named:
            _add(db, store.clock, passage, settings)
        counts.add(db, passage, named, settings.expressions.enabled)
    return named


def _add(db: Database, clock: Clock, passage: Passage, settings: Settings) -> None:
    hit, (sequence, latest) = secrets.token_hex(16), state.get(db, "last_hit", (0, 0))
    lived = retention_clock.read(db, clock) - max(clock.now() - passage.time, 0)
    # After a power cut the clock may be behind the last hit, and a list by time must still keep their order.
    time, doubted = (passage.time, None) if clock.trusted else (max(passage.time, latest + 0.001), clock.boot)
    expression = passage.expression if settings.expressions.keep_with_names else None
    db.execute(INSERT, [hit, passage.person, time, passage.score, lived, sequence + 1, doubted, expression, "", 0])
    state.put(db, "last_hit", (sequence + 1, time))
    if passage.thumbnail is not None:
        db.execute("insert into thumbnails values (?, ?)", [hit, to_jpeg(passage.thumbnail, 85)])
    post(db, "hit", "hits.id = ?", [hit], settings.listeners)


def post(db: Database, kind: str, where: str, values: Sequence[Any], listeners: Sequence[str] = ()) -> None:
    """Queue the hits that fit. A hub hears only of the people that it sent."""
    for each in list(db.query(f"{RECORDS} where {where} order by sequence", values)):
        lived, from_hub = each.pop("lived"), each.pop("from_hub")
        outbox.add(db, [*listeners, *([outbox.HUB] if from_hub else [])], kind, each, lived)


def confirm(db: Database, hit: str) -> None:
    db.execute("update hits set confirmed = 1 where id = ?", [hit])
    post(db, "hit", "hits.id = ?", [hit])


def correct_times(store: Store) -> None:
    """Once the clock is trusted, this boot's earlier hits get their true times. An earlier boot's stay marked."""
    clock = store.clock
    with store.reading() as db:
        if not clock.trusted or not db.table("hits").count_where("doubted = ?", [clock.boot]):
            return
    with store.writing() as db:
        born = clock.now() - retention_clock.read(db, clock)
        sql = "update hits set time = ? + lived, doubted = null where doubted = ? returning id"
        for (hit,) in db.execute(sql, [born, clock.boot]).fetchall():
            post(db, "hit", "hits.id = ?", [hit])
