"""Passages on record: a hit for each named one, and counts of all."""

import uuid
from typing import Any

from fanlight.core.images import to_jpeg
from fanlight.core.values import Passage
from fanlight.store.database import Store

QUARTER_HOUR = 900
DAY = 86_400


def record(store: Store, passage: Passage) -> bool:
    """Whether a hit was kept: none is for a stranger, or for someone erased while they walked through."""
    with store.writing() as db:
        named = passage.thumbnail is not None and bool(
            db.execute(
                "insert into hits select ?, id, ?, ?, ? from people where id = ?",
                [uuid.uuid4().hex, passage.time, passage.score, to_jpeg(passage.thumbnail, 85), passage.person],
            ).rowcount
        )
        db.execute(
            "insert into counts values (?, ?, ?) on conflict do update"
            " set named = named + excluded.named, strangers = strangers + excluded.strangers",
            [int(passage.time // QUARTER_HOUR), named, not named],
        )
    return named


def latest(store: Store, limit: int) -> list[dict[str, Any]]:
    with store.reading() as db:
        sql = "select hits.id, person, name, time, score from hits join people on people.id = person"
        return list(db.query(f"{sql} order by time desc limit ?", [limit]))


def thumbnail(store: Store, hit: str) -> bytes | None:
    with store.reading() as db:
        return next((row[0] for row in db.execute("select thumbnail from hits where id = ?", [hit])), None)


def counts_since(store: Store, time: float) -> dict[str, int]:
    with store.reading() as db:
        sql = "select total(named), total(strangers) from counts where quarter_hour >= ?"
        named, strangers = db.execute(sql, [time // QUARTER_HOUR]).fetchone()
        return {"named": int(named), "strangers": int(strangers)}


def expire(store: Store, now: float, keep_days: int) -> None:
    with store.writing() as db:
        expired = db.execute("delete from hits where time < ?", [now - keep_days * DAY]).rowcount
    if expired:
        store.checkpoint()
