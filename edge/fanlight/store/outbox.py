"""What waits to be sent. A hit and its place here are written in one transaction."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from fanlight.store.connection import as_row, stored_as
from fanlight.store.database import Store

HUB = "hub"
WAITING_FOR_HUB = f"select hit from outbox where destination = '{HUB}' and refused is null"


@dataclass(frozen=True)
class OutboxRecord:
    """One thing to send to one destination."""

    destination: str  # hub, mqtt or webhook
    kind: str  # hit, withdrawn or alert
    hit: str | None
    person: str | None  # their uid
    record: str  # JSON, whole by itself: it must outlive a person's leaving this door's groups
    retention_time: float = field(metadata=stored_as("lived"))
    sequence: int = 0  # its place, once it is stored


@dataclass(frozen=True)
class Backlog:
    """How many records wait for a destination, how many it has refused, and one reason that it gave."""

    waiting: int
    refused: int
    reason: str | None


def add(
    store: Store, destinations: Iterable[str], kind: str, content: Mapping[str, Any], retention_time: float
) -> None:
    rows = [
        as_row(OutboxRecord(each, kind, content.get("id"), content.get("person"), json.dumps(content), retention_time))
        for each in destinations
    ]
    for row in rows:
        del row["sequence"]
    store.db.insert("outbox", rows)


def waiting(store: Store, destination: str, limit: int, after: int = 0) -> list[OutboxRecord]:
    """The records that wait, oldest first. Those that have failed come last, so that they hold up no others."""
    sql = "select * from outbox where destination = ? and refused is null and sequence > ? order by tries, sequence"
    return store.db.records(OutboxRecord, f"{sql} limit ?", [destination, after, limit])


def backlog(store: Store, destination: str) -> Backlog:
    sql = "select count(*) - count(refused), count(refused), max(refused) from outbox where destination = ?"
    return Backlog(*store.db.rows(sql, [destination])[0])


def last_place(store: Store, destination: str) -> int:
    return (
        store.db.value("select max(sequence) from outbox where destination = ? and refused is null", [destination]) or 0
    )


def remove(store: Store, sequences: Collection[int]) -> None:
    store.db.execute("delete from outbox where sequence in ?", [list(sequences)])


def remove_through(store: Store, destination: str, sequence: int = 2**62) -> None:
    store.db.execute("delete from outbox where destination = ? and sequence <= ?", [destination, sequence])


def remove_about(store: Store, uids: Collection[str]) -> None:
    """Stop all that is about these people, and these hits; but not the news that a hit was withdrawn."""
    with store.writing():
        store.db.execute("delete from outbox where person in ?", [list(uids)])
        store.db.execute("delete from outbox where hit in ? and kind != 'withdrawn'", [list(uids)])


def postpone(store: Store, sequence: int) -> None:
    store.db.execute("update outbox set tries = tries + 1 where sequence = ?", [sequence])


def refuse(store: Store, sequence: int, why: str) -> None:
    store.db.execute("update outbox set refused = ? where sequence = ?", [why, sequence])


def expire(store: Store, oldest: float) -> int:
    """Drop what is older than this, unless the hub has yet to take it. Returns how many."""
    sql = "delete from outbox where lived < ? and (destination != ? or refused is not null)"
    return store.db.execute(sql, [oldest, HUB])
