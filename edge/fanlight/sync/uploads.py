"""Makes uploads from a door's outbox."""

import base64
import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from sqlite_utils import Database

from fanlight.core.checks import Check
from fanlight.store import ledger, outbox, retention_clock, state
from fanlight.store.database import Store
from fanlight.sync import wire

VERSION = version("fanlight")


def stamp() -> str:
    return secrets.token_hex(16)


def report(store: Store, health: Sequence[Check]) -> wire.Report:
    with store.reading() as db:
        waiting, revision = outbox.backlog(db, outbox.HUB)[0], state.get(db, "cursor", {}).get("revision")
    lines = [(name, ok, text[:1000]) for name, ok, text in health]
    return wire.Report(version=VERSION, waiting=waiting, revision=revision, health=lines)


def of_outbox(store: Store, after: int = 0) -> tuple[wire.Upload, list[int]]:
    """The next letters, and their places in the outbox."""
    with store.reading() as db:
        waiting = outbox.waiting(db, outbox.HUB, wire.MAX_RECORDS, after)
        lived = retention_clock.last_read(db, store.clock)
        letters = [_on_the_wire(db, letter, lived) for letter in waiting]
        acked = state.get(db, "acked", 0)
    places = [letter.sequence for letter in waiting]
    return wire.Upload(stamp=stamp(), acked=acked, through=max(places, default=0), letters=letters), places


def _on_the_wire(db: Database, letter: outbox.OutboxRecord, lived: float) -> dict[str, Any]:
    sent: dict[str, Any] = {"kind": letter.kind, "age": max(lived - letter.lived, 0)}
    with suppress(ValueError):  # a damaged record goes without, and the hub says why it refuses it
        sent["hit"] = json.loads(letter.record)
    for (jpeg,) in db.execute("select jpeg from thumbnails where hit = ?", [letter.hit]):
        sent["thumbnail"] = base64.urlsafe_b64encode(jpeg).decode()
    return sent


def of_erasures(store: Store) -> Iterator[wire.Upload]:
    """The hub's own proofs of what it has erased, for when it has forgotten."""
    with store.reading() as db:
        proofs = db.execute("select uid, proof from erased where proof is not null").fetchall()
    for start in range(0, len(proofs), wire.MAX_ROWS):
        yield wire.Upload(stamp=stamp(), erased=dict(proofs[start : start + wire.MAX_ROWS]))


def start_over(store: Store) -> None:
    """After the hub was restored: send all that is still held, and take the whole gallery."""
    with store.writing() as db:
        ledger.post(
            db, "hit", "from_hub and hits.id not in (select hit from outbox where destination = ?)", [outbox.HUB]
        )
        for table in ("counts", "expression_counts"):
            db.execute(f"update {table} set sent = 0")
        for name in ("cursor", "arrival", "acked"):
            state.put(db, name, None)
