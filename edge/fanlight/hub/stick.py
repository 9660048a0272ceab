"""A hub's side of syncing by USB stick."""

from collections.abc import Iterator
from pathlib import Path

from fanlight.core.errors import SyncError
from fanlight.core.settings import Settings
from fanlight.hub import feed, fleet, ingest, restores
from fanlight.store import audit, doors
from fanlight.store.database import Store
from fanlight.sync import bundles, uploads, wire


def export_gallery(store: Store, name: str, path: Path, model: str) -> None:
    """Save a door's gallery: always the whole of it, so that it does not matter which earlier sticks arrived."""
    with store.writing():
        if not (door := doors.require(store, name)).token_hash:
            raise SyncError(f"The door {door.name} is revoked")
        audit.note(store, f"gallery exported for door {door.name}")

    def pages() -> Iterator[wire.Changes]:
        cursor, more = None, True
        while more:
            page = feed.page(store, door, wire.ChangesRequest(stamp=uploads.stamp(), cursor=cursor, model=model))
            yield page
            cursor, more = page.cursor, page.more

    label = bundles.Label(
        stamp=uploads.stamp(), made=store.clock.now(), answers=door.bundle_stamp, received=door.received
    )
    bundles.write(path, door.bundle_key, "gallery", label, pages())


def import_hits(store: Store, path: Path, settings: Settings) -> tuple[str, int, list[str]]:
    """Take a door's bundle. Returns the door's name, how many records were taken, and why each other was refused."""
    mark, taken, refusals = bundles.mark_of(path), 0, list[str]()
    door = next(
        (each for each in doors.listing(store, revoked_too=False) if bundles.mark(each.bundle_key) == mark), None
    )
    if not door:
        raise SyncError(f"{path} is from a door that this hub does not know, or has revoked")
    label, contents = bundles.read(path, door.bundle_key, "hits", wire.Upload, door.bundle_made_at)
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
        doors.change(store, door.name, bundle_stamp=label.stamp, bundle_made_at=label.made)
        audit.note(store, f"hits imported from door {door.name}: {taken} taken, {len(refusals)} refused")
    return door.name, taken, refusals
