"""A hub's side of syncing by USB stick."""

from collections.abc import Iterator
from pathlib import Path

from fanlight.core.errors import SyncError, TokenError
from fanlight.core.settings import Settings
from fanlight.hub import feed, fleet, fleet_settings, ingest, restores, tokens
from fanlight.store import audit, doors, ended_tokens
from fanlight.store.database import Store
from fanlight.store.doors import ANY_MACHINE, Door
from fanlight.sync import bundles, uploads, wire


def export_gallery(store: Store, name: str, path: Path, model: str, settings: Settings | None = None) -> bool:
    """Save a door's gallery: always the whole of it, so that it does not matter which earlier sticks arrived.

    `settings` are the hub's own. For a revoked door it saves the word to erase instead, and returns False.
    """
    with store.writing():
        if (door := doors.require(store, name)).token_hash:
            doors.note(store, door, exported_at=store.clock.now())
        audit.note(store, f"{'gallery' if door.token_hash else 'revocation'} exported for door {door.name}")

    def pages() -> Iterator[wire.Changes]:
        cursor, more = None, True
        while more:
            request = wire.ChangesRequest(stamp=uploads.stamp(), cursor=cursor, model=model)
            yield (
                page := fleet_settings.addressed(store, settings or Settings(), door, feed.page(store, door, request))
            )
            cursor, more = page.cursor, page.more

    label = bundles.Label(stamp=uploads.stamp(), made=store.clock.now())
    if door.token_hash:
        label.answers, label.received, label.machine = door.bundle_stamp, door.received, door.machine
    contents = pages() if door.token_hash else [tokens.revocation(store, uploads.stamp())]
    bundles.write(path, door.bundle_key, "gallery", label, contents)
    return bool(door.token_hash)


def _sender(store: Store, path: Path) -> tuple[Door, bundles.Label, Iterator[wire.Upload]]:
    """Open a bundle of hits, if its door may send one."""
    mark = bundles.mark_of(path)
    if not (door := next((each for each in doors.listing(store) if bundles.mark(each.bundle_key) == mark), None)):
        raise SyncError(f"{path} is from a door that this hub does not know, or has invited again since")
    label, contents = bundles.read(path, door.bundle_key, "hits", wire.Upload, door.bundle_made_at)
    if not door.token_hash:
        if label.erased:
            tokens.note_erased(store, ended_tokens.of(store, door.name)[-1])
        said = "; it says that it has erased the hub's people, and that is noted" if label.erased else ""
        raise SyncError(f"{path} is from {door.name}, which is revoked, so no hit was taken{said}")
    try:  # a bundle made by the first release cannot say which machine it is from
        return (
            tokens.admit(store, door, (door.machine or ANY_MACHINE) if label.machine is None else label.machine),
            label,
            contents,
        )
    except TokenError as error:
        raise SyncError(f"{path} is from a second machine with the invitation of {door.name}; invite it too") from error


def import_hits(store: Store, path: Path, settings: Settings) -> tuple[str, int, list[str]]:
    """Take a door's bundle. Returns the door's name, how many records were taken, and why each other was refused."""
    (door, label, contents), taken, refusals = _sender(store, path), 0, list[str]()
    for upload in contents:
        refused = ingest.take(store, door, upload, settings).refused
        taken, refusals = taken + len(upload.letters) - len(refused), [*refusals, *refused.values()]
        if upload.report:
            fleet.heard_from(store, door, upload.report, seconds=0)
    with store.writing():
        if label.acked > door.received:  # `received` stays behind, and so tells the door to send everything again
            restores.notice(store, door.name)
        else:
            ingest.note_received(store, door, label.acked, label.through)
        doors.note(store, door, bundle_stamp=label.stamp, bundle_made_at=label.made)
        audit.note(store, f"hits imported from door {door.name}: {taken} taken, {len(refusals)} refused")
    return door.name, taken, refusals
