"""Anonymous counts: of passages by quarter hour, and of expressions by hour."""

from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import HOUR, hour_of
from fanlight.core.values import Passage
from fanlight.store.database import Store

QUARTER_HOUR = 900
MIN_PASSAGES = 5  # passages; with fewer in an hour at one door, its expressions could be matched to its hits
_ENOUGH = (
    "(select sum(passages) from expression_counts as same"
    f" where (same.hour, same.door) = (expression_counts.hour, expression_counts.door)) >= {MIN_PASSAGES}"
)


def add(db: Database, passage: Passage, named: bool, with_expression: bool) -> None:
    db.execute(
        "insert into counts values (?, '', ?, ?, 0) on conflict do update"
        " set named = named + excluded.named, strangers = strangers + excluded.strangers, sent = 0",
        [int(passage.time // QUARTER_HOUR), named, not named],
    )
    if with_expression:
        db.execute(
            "insert into expression_counts values (?, '', ?, 1, ?, 0) on conflict do update"
            " set passages = passages + 1, flags = flags + excluded.flags, sent = 0",
            [hour_of(passage.time), passage.expression or "unsure", passage.flagged],
        )


def drop_thin_hours(db: Database, now: float) -> None:
    sql = f"delete from expression_counts where not sent and hour <= ? and not {_ENOUGH}"
    db.execute(sql, [now - HOUR])


def passages(store: Store, since: float, before: float) -> list[dict[str, Any]]:
    """For each quarter hour, over all doors."""
    sql = (
        f"select quarter_hour * {QUARTER_HOUR} as time, sum(named) as named, sum(strangers) as strangers from counts"
        " where quarter_hour >= ? and quarter_hour < ? group by quarter_hour"
    )
    with store.reading() as db:
        return list(db.query(sql, [since / QUARTER_HOUR, before / QUARTER_HOUR]))


def expressions(store: Store, since: float, before: float) -> list[dict[str, Any]]:
    """For each hour and expression, over all doors."""
    sql = (
        "select hour as time, expression, sum(passages) as passages, sum(flags) as flags"
        f" from expression_counts where hour >= ? and hour < ? and {_ENOUGH} group by hour, expression"
    )
    with store.reading() as db:
        return list(db.query(sql, [since, before]))


def unsent(db: Database, now: float, most: int) -> dict[str, list[tuple]]:
    """An hour's expressions wait until it is over, or each step up would tell a hub what the last passer showed."""
    return {
        "counts": db.execute(
            "select quarter_hour, named, strangers from counts where not sent limit ?", [most]
        ).fetchall(),
        "expression_counts": db.execute(
            "select hour, expression, passages, flags from expression_counts"
            f" where not sent and hour <= ? and {_ENOUGH} limit ?",
            [now - HOUR, most],
        ).fetchall(),
    }


def mark_sent(db: Database, counts: list[tuple], expression_counts: list[tuple]) -> None:
    """Unless they have grown meanwhile."""
    db.conn.executemany(
        "update counts set sent = 1 where (quarter_hour, door, named, strangers) = (?, '', ?, ?)", counts
    )
    db.conn.executemany(
        "update expression_counts set sent = 1 where (hour, door, expression, passages, flags) = (?, '', ?, ?, ?)",
        expression_counts,
    )


def take(db: Database, door: str, counts: list[tuple], expression_counts: list[tuple]) -> None:
    """At a hub. A door sends totals, so hearing one twice, or late, does no harm."""

    def of_door(rows: list[tuple]) -> Iterator[tuple]:
        return ((door, *row) for row in rows)

    db.conn.executemany(
        "insert into counts values (?2, ?1, ?3, ?4, 1) on conflict do update"
        " set named = max(named, ?3), strangers = max(strangers, ?4)",
        of_door(counts),
    )
    db.conn.executemany(
        "insert into expression_counts values (?2, ?1, ?3, ?4, ?5, 1) on conflict do update"
        " set passages = max(passages, ?4), flags = max(flags, ?5)",
        of_door(expression_counts),
    )
