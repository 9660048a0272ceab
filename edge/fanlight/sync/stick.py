"""A door's side of syncing by USB stick."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.errors import TokenError
from fanlight.core.files import locked
from fanlight.gallery.matchers import Matcher
from fanlight.store import audit, counts, outbox, state
from fanlight.store.accounts import digest
from fanlight.store.database import Store
from fanlight.sync import apply_changes, bundles, coverage, hub_orders, joining, link, uploads, wire

REMEMBERED = 20  # bundles whose answer may still come


def _machine(store: Store) -> str:
    """This machine, as its hub knows it."""
    secret = link.split_token(link.require(store.folder).token)[1]
    return secret and digest(secret)


def export_hits(store: Store, path: Path, health: Sequence[Check]) -> int:
    """Save what waits for the hub. It stays in the outbox until a gallery bundle answers: a stick can be lost."""
    key, places = bytes.fromhex(link.require(store.folder).bundle_key), [0]
    moment = store.clock.now()

    def contents(through: int) -> Iterator[wire.Upload]:
        yield from uploads.of_erasures(store)
        while places[-1] < through and (batch := uploads.of_outbox(store, after=places[-1]))[1]:
            places.extend(batch[1])
            yield batch[0].model_copy(update={"acked": 0, "through": 0})
        of_passages, of_expressions = counts.unsent(store)
        for start in range(0, max(len(of_passages), len(of_expressions)), wire.MAX_ROWS):
            part = slice(start, start + wire.MAX_ROWS)
            yield uploads.with_counts(
                store, wire.Upload(stamp=uploads.stamp()), of_passages[part], of_expressions[part]
            )
        report = uploads.report(store, health).model_copy(update={"by_stick": True})
        yield wire.Upload(stamp=uploads.stamp(), report=report, coverage=coverage.of_door(store, moment))

    with locked(store.folder / joining.LOCK):
        with store.writing():
            # Each is later than the last, whatever the clock has done.
            state.BUNDLE_MADE_AT.set(store, made := max(store.clock.now(), state.BUNDLE_MADE_AT.get(store) + 1))
            through = outbox.last_place(store, outbox.HUB)
            label = bundles.Label(stamp=uploads.stamp(), made=made, acked=state.ACKED.get(store), through=through)
            label.machine, label.erased = _machine(store), hub_orders.has_erased(store)
        bundles.write(path, key, "hits", label, contents(through))
        with store.writing():
            state.BUNDLES_OUT.set(store, [*state.BUNDLES_OUT.get(store), (label.stamp, through)][-REMEMBERED:])
            audit.note(store, "hits exported for the hub")
    return len(places) - 1


def import_gallery(store: Store, path: Path, matcher: Matcher, listeners: Sequence[str] = ()) -> None:
    """Take the hub's bundle, and with it the hub's word on which hits it has."""
    key = bytes.fromhex(link.require(store.folder).bundle_key)
    with locked(store.folder / joining.LOCK):
        label, pages = bundles.read(path, key, "gallery", wire.Changes, state.GALLERY_MADE_AT.get(store))
        if label.machine is not None and label.machine != _machine(store):
            raise TokenError("used")
        with store.writing():
            through, acked = dict(state.BUNDLES_OUT.get(store)).get(label.answers or "", 0), state.ACKED.get(store)
            outbox.remove_through(store, outbox.HUB, through)
            if label.received is not None and label.received < acked:
                uploads.start_over(store)
            elif label.received is not None:
                state.ACKED.set(store, max(acked, min(through, label.received)))
        for page in pages:
            # A gallery is as old as its bundle. Where the door's clock is behind, that can only be guessed.
            apply_changes.take(
                store, page, matcher, min(label.made, store.clock.now()), slack=0, by_stick=True, listeners=listeners
            )
