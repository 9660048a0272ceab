"""Makes uploads from a door's outbox."""

import base64
import json
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fanlight.core.checks import Check
from fanlight.store import counts, erased, hits, outbox, people, retention_clock, state
from fanlight.store.database import Store
from fanlight.store.outbox import OutboxRecord
from fanlight.sync import wire

VERSION = version("fanlight")


def stamp() -> str:
    return secrets.token_hex(16)


def report(store: Store, health: Sequence[Check]) -> wire.SentReport:
    """What the door says of itself."""
    with store.reading():
        position, running = state.CURSOR.get(store), state.RUNNING_SETTINGS.get(store)
        return wire.SentReport(
            version=VERSION,
            waiting=outbox.backlog(store, outbox.HUB).waiting,
            revision=position.revision if position else None,
            health=[(name, ok, text[:1000]) for name, ok, text in health],
            people=people.count_from_hub(store),
            groups=position.groups if position else None,
            page=state.PAGE_URL.get(store),
            takes_settings=True,
            settings=wire.SentSettings(**vars(running)) if running else None,
        )


def of_outbox(store: Store, after: int = 0) -> tuple[wire.Upload, list[int]]:
    """The next records, and their places in the outbox."""
    with store.reading():
        waiting, now = outbox.waiting(store, outbox.HUB, wire.MAX_RECORDS, after), retention_clock.read(store)
        records, acked = [_on_the_wire(store, record, now) for record in waiting], state.ACKED.get(store)
    places = [record.sequence for record in waiting]
    return wire.Upload(stamp=stamp(), acked=acked, through=max(places, default=0), letters=records), places


def _on_the_wire(store: Store, record: OutboxRecord, now: float) -> dict[str, Any]:
    sent: dict[str, Any] = {"kind": record.kind, "age": max(now - record.retention_time, 0)}
    with suppress(ValueError):  # a damaged record goes without, and the hub says why it refuses it
        sent["hit"] = json.loads(record.record)
    if jpeg := hits.thumbnail(store, record.hit or ""):
        sent["thumbnail"] = base64.urlsafe_b64encode(jpeg).decode()
    return sent


def with_counts(
    store: Store, upload: wire.Upload, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]
) -> wire.Upload:
    """The upload with these totals, less any that are damaged: the hub would refuse all of it for one."""
    sound: dict[str, Any] = {
        "counts": wire.valid(wire.PassageRow, (total[:3] for total in of_passages)),
        "passers": wire.valid(tuple[wire.Count, wire.Count], ((total[0], total[3]) for total in of_passages)),
        "expression_counts": wire.valid(wire.ExpressionRow, of_expressions),
    }
    return upload.model_copy(update=sound | {"series": state.secret(store, state.COUNT_SERIES)})


def of_erasures(store: Store) -> Iterator[wire.Upload]:
    """The hub's own proofs of what it has erased, for when it has forgotten."""
    proofs = [pair for pair in erased.proofs(store) if all(re.fullmatch(wire.UID, str(part)) for part in pair)]
    for start in range(0, len(proofs), wire.MAX_ROWS):
        yield wire.Upload(stamp=stamp(), erased=dict(proofs[start : start + wire.MAX_ROWS]))


def start_over(store: Store) -> None:
    """Send all that is still held, and take the whole gallery, after the hub was restored."""
    with store.writing():
        hits.queue_all_again(store)
        counts.mark_all_unsent(store)
        for key in (state.CURSOR, state.DOWNLOAD, state.ACKED, state.WATCHES_SENT_TO):
            key.clear(store)
