"""Passages on record: a hit for each named one, and counts of all."""

import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fanlight.core.images import to_jpeg
from fanlight.core.values import Passage
from fanlight.store.database import Store

QUARTER_HOUR = 900
DAY = 86_400
PAGE = 2000


@dataclass(frozen=True)
class Filter:
    person: str | None = None
    since: float = float("-inf")
    before: float = float("inf")

    def as_sql(self) -> str:
        return "time >= :since and time <= :before" + ("" if self.person is None else " and person = :person")


def record(store: Store, passage: Passage) -> bool:
    """Whether a hit was kept: none is for a stranger, or for someone erased while they walked through."""
    with store.writing() as db:
        named = bool(passage.person and db.table("people").count_where("id = ?", [passage.person]))
        if named and passage.thumbnail is not None:
            hit = uuid.uuid4().hex
            db.execute("insert into hits values (?, ?, ?, ?)", [hit, passage.person, passage.time, passage.score])
            db.execute("insert into thumbnails values (?, ?)", [hit, to_jpeg(passage.thumbnail, 85)])
        db.execute(
            "insert into counts values (?, ?, ?) on conflict do update"
            " set named = named + excluded.named, strangers = strangers + excluded.strangers",
            [int(passage.time // QUARTER_HOUR), named, not named],
        )
    return named


def find(store: Store, wanted: Filter, page: int = PAGE) -> Iterator[dict[str, Any]]:
    """Newest first. It reads a page at a time, so that a slow reader never holds up an erasure."""
    sql = (
        "select hits.id, time, person, name, round(score, 4) as score from hits cross join people on people.id = person"
        f" where {wanted.as_sql()} and (time < :before or hits.id < :id) order by time desc, hits.id desc limit :page"
    )
    place = asdict(wanted) | {"id": "", "page": page}
    while True:
        with store.reading() as db:
            rows = list(db.query(sql, place))
        if not rows:
            return
        place |= {"before": rows[-1]["time"], "id": rows[-1]["id"]}
        yield from rows


def by_day(store: Store, wanted: Filter) -> list[dict[str, Any]]:
    """For each local day and person: when they were first and last seen. The latest day comes first."""
    days = (
        "select date(time, 'unixepoch', 'localtime') as day, person, min(time) as first, max(time) as last,"
        f" count(*) as passages from hits where {wanted.as_sql()} and time < :before group by day, person"
    )
    sql = f"select days.*, name from ({days}) as days join people on id = person order by day desc, first"
    with store.reading() as db:
        return list(db.query(sql, asdict(wanted)))


def thumbnail(store: Store, hit: str) -> bytes | None:
    with store.reading() as db:
        return next((row[0] for row in db.execute("select jpeg from thumbnails where hit = ?", [hit])), None)


def counts_since(store: Store, time: float) -> dict[str, int]:
    with store.reading() as db:
        sql = "select total(named), total(strangers) from counts where quarter_hour >= ?"
        named, strangers = db.execute(sql, [time // QUARTER_HOUR]).fetchone()
        return {"named": int(named), "strangers": int(strangers)}


def expire(store: Store, now: float, keep_days: int | None = None) -> None:
    """A `keep_days` is remembered, or a command run without the site's settings would delete what they keep."""
    with store.writing() as db:
        db.execute("update retention set days = ?1 where days != ?1", [keep_days])
        expired = db.execute("delete from hits where time < (select ? - days * ? from retention)", [now, DAY]).rowcount
    if expired:
        store.checkpoint()
