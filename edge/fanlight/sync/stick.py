"""A door's side of syncing by USB stick."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.files import locked
from fanlight.gallery.matchers import Matcher
from fanlight.store import audit, counts, outbox, state
from fanlight.store.database import Store
from fanlight.sync import apply_changes, bundles, joining, link, uploads, wire

REMEMBERED = 20  # bundles whose answer may still come


def export_hits(store: Store, path: Path, health: Sequence[Check]) -> int:
    """The hits stay in the outbox until a gallery bundle says that the hub has them: a stick can be lost."""
    key, places = bytes.fromhex(link.require(store.folder).bundle_key), [0]

    def contents() -> Iterator[wire.Upload]:
        yield from uploads.of_erasures(store)
        while (batch := uploads.of_outbox(store, after=places[-1]))[1]:
            places.extend(batch[1])
            yield batch[0].model_copy(update={"acked": 0, "through": 0})
        with store.reading() as db:
            unsent = counts.unsent(db, store.clock.now(), -1)
        for name, rows in unsent.items():
            for start in range(0, len(rows), wire.MAX_ROWS):
                yield wire.Upload.model_validate({"stamp": uploads.stamp(), name: rows[start : start + wire.MAX_ROWS]})
        yield wire.Upload(
            stamp=uploads.stamp(), report=uploads.report(store, health).model_copy(update={"by_stick": True})
        )

    with locked(store.folder / joining.LOCK):
        with store.writing() as db:
            # Each is later than the last, whatever the clock has done.
            state.put(db, "bundle_made_at", made := max(store.clock.now(), state.get(db, "bundle_made_at", 0) + 1))
        bundles.write(path, key, "hits", label := bundles.Label(stamp=uploads.stamp(), made=made), contents())
        with store.writing() as db:
            state.put(db, "bundles_out", [*state.get(db, "bundles_out", []), (label.stamp, places[-1])][-REMEMBERED:])
            audit.note(db, "hits exported for the hub")
    return len(places) - 1


def import_gallery(store: Store, path: Path, matcher: Matcher) -> None:
    key = bytes.fromhex(link.require(store.folder).bundle_key)
    with locked(store.folder / joining.LOCK):
        with store.reading() as db:
            held_since = state.get(db, "gallery_made_at", 0)
        label, pages = bundles.read(path, key, "gallery", wire.Changes, held_since)
        for page in pages:
            # A gallery is as old as its bundle. Where the door's clock is behind, that can only be guessed.
            apply_changes.take(store, page, matcher, min(label.made, store.clock.now()), slack=0, by_stick=True)
        with store.writing() as db:
            through = dict(state.get(db, "bundles_out", [])).get(label.answers, 0)
            db.execute("delete from outbox where destination = ? and sequence <= ?", [outbox.HUB, through])
