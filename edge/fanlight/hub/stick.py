"""A hub's side of syncing by USB stick."""

from collections.abc import Iterator
from pathlib import Path

from fanlight.core.errors import SyncError
from fanlight.core.settings import Settings
from fanlight.hub import doors, feed, ingest
from fanlight.store import audit
from fanlight.store.database import Store
from fanlight.sync import bundles, uploads, wire


def export_gallery(store: Store, name: str, path: Path, model: str) -> None:
    """Always the whole of it, so that it does not matter which earlier sticks arrived."""
    with store.writing() as db:
        if not (door := doors.require(db, name)).token_hash:
            raise SyncError(f"The door {door.name} is revoked")
        audit.note(db, f"gallery exported for door {door.name}")

    def pages() -> Iterator[wire.Changes]:
        cursor, more = None, True
        while more:
            yield (
                page := feed.page(store, door, wire.ChangesRequest(stamp=uploads.stamp(), cursor=cursor, model=model))
            )
            cursor, more = page.cursor, page.more

    label = bundles.Label(stamp=uploads.stamp(), made=store.clock.now(), answers=door.bundle_stamp)
    bundles.write(path, door.bundle_key, "gallery", label, pages())


def import_hits(store: Store, path: Path, settings: Settings) -> tuple[str, int, list[str]]:
    """Returns the door's name, how many records were taken, and why each other one was refused."""
    mark, taken, refusals = bundles.mark_of(path), 0, list[str]()
    with store.reading() as db:
        door = next(
            (each for each in doors.where(db, "token_hash is not null") if bundles.mark(each.bundle_key) == mark), None
        )
    if not door:
        raise SyncError(f"{path} is from a door that this hub does not know, or has revoked")
    label, contents = bundles.read(path, door.bundle_key, "hits", wire.Upload, door.bundle_made_at)
    for upload in contents:
        refused = ingest.take(store, door, upload, settings).refused
        taken, refusals = taken + len(upload.letters) - len(refused), [*refusals, *refused.values()]
        if upload.report:
            doors.heard_from(store, door, upload.report, seconds=0)
    with store.writing() as db:
        db.table("doors").update(door.name, {"bundle_stamp": label.stamp, "bundle_made_at": label.made})
        audit.note(db, f"hits imported from door {door.name}: {taken} taken, {len(refusals)} refused")
    return door.name, taken, refusals
