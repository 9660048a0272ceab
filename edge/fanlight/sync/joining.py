"""A door joins a hub, leaves it, and says how it stands with it."""

from dataclasses import dataclass

from fanlight.core.clock import iso_time
from fanlight.core.errors import SyncError
from fanlight.core.files import locked
from fanlight.gallery import erasure
from fanlight.store import audit, changes, doors, outbox, people, state
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync.link import Link

LOCK = "sync.lock"  # the command line and the agent take turns with the hub
HUB_STATE: tuple[state.Key, ...] = (
    state.CURSOR,
    state.DOWNLOAD,
    state.ACKED,
    state.GALLERY_FRESH_AT,
    state.GALLERY_FRESH_SINCE,
    state.GALLERY_MADE_AT,
    state.BUNDLES_OUT,
    state.BY_STICK,
)


@dataclass(frozen=True)
class SyncStatus:
    """A door's hub, and what waits for it."""

    joined: bool
    door: str | None
    url: str | None
    waiting: int
    refused: int
    revision: int | None
    by_stick: bool
    gallery_fresh_at: str | None


def join(store: Store, new: Link) -> None:
    with locked(store.folder / LOCK):
        if (old := link.read(store.folder)) and (old.hub, old.door) != (new.hub, new.door):
            raise SyncError(f"This door has already joined a hub, as {old.door}; run `fanlight hub leave` first")
        if doors.names(store):
            raise SyncError("This data folder is a hub's; a door needs one of its own")
        audit.note(store, "joined a hub")
        link.write(store.folder, new)


def leave(store: Store, lose_hits: bool) -> int:
    """Leave the hub. Its people go, with their hits. Returns how many people."""
    with locked(store.folder / LOCK):
        link.require(store.folder)
        with store.writing():
            if (waiting := outbox.backlog(store, outbox.HUB).waiting) and not lose_hits:
                raise SyncError(f"{waiting} hits have not reached the hub; send them first, or give --lose-hits")
            gone = erasure.delete_people(store, people.uids_from_hub(store))
            outbox.remove_through(store, outbox.HUB)
            changes.unstage(store)
            for key in HUB_STATE:
                key.clear(store)
            audit.note(store, f"left the hub, with {waiting} hits unsent")
        (store.folder / link.FILE).unlink()
    return gone


def status(store: Store) -> SyncStatus:
    joined = link.read(store.folder)
    with store.reading():
        backlog, position = outbox.backlog(store, outbox.HUB), state.CURSOR.get(store)
        fresh_at = state.GALLERY_FRESH_AT.get(store)
        return SyncStatus(
            joined=joined is not None,
            door=joined.door if joined else None,
            url=joined.url if joined else None,
            waiting=backlog.waiting,
            refused=backlog.refused,
            revision=position.revision if position else None,
            by_stick=state.BY_STICK.get(store),
            gallery_fresh_at=iso_time(fresh_at) if fresh_at else None,
        )
