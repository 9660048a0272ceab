"""What waits to be sent. Call these inside a transaction: a hit and its place here are written together."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlite_utils import Database

HUB = "hub"


class OutboxRecord(NamedTuple):
    sequence: int
    kind: str
    hit: str | None
    person: str | None
    record: str
    lived: float


def add(db: Database, destinations: Iterable[str], kind: str, record: dict[str, Any], lived: float) -> None:
    for destination in destinations:
        db.conn.execute(
            "insert into outbox (destination, kind, hit, person, record, lived) values (?, ?, ?, ?, ?, ?)",
            [destination, kind, record.get("id"), record.get("person"), json.dumps(record), lived],
        )


def waiting(db: Database, destination: str, most: int, after: int = 0) -> list[OutboxRecord]:
    """The oldest first; but those that have failed come last, so that they hold up no others."""
    sql = (
        "select sequence, kind, hit, person, record, lived from outbox"
        " where destination = ? and refused is null and sequence > ? order by tries, sequence limit ?"
    )
    return [OutboxRecord(*row) for row in db.execute(sql, [destination, after, most])]


def remove(db: Database, sequences: Iterable[int]) -> None:
    db.conn.executemany("delete from outbox where sequence = ?", ([sequence] for sequence in sequences))


def postpone(db: Database, sequence: int) -> None:
    db.execute("update outbox set tries = tries + 1 where sequence = ?", [sequence])


def refuse(db: Database, sequence: int, why: str) -> None:
    db.execute("update outbox set refused = ? where sequence = ?", [why, sequence])


def backlog(db: Database, destination: str) -> tuple[int, int]:
    """How many wait, and how many were refused."""
    sql = "select count(*) - count(refused), count(refused) from outbox where destination = ?"
    return db.execute(sql, [destination]).fetchone()
