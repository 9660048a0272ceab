"""A door joins a hub, leaves it, and says how it stands with it."""

from dataclasses import dataclass, replace

from fanlight.core.clock import iso_time
from fanlight.core.errors import SyncError
from fanlight.core.files import locked
from fanlight.core.settings_sources import HUB_FILE
from fanlight.gallery import erasure
from fanlight.store import audit, changes, doors, erased, outbox, people, state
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
    state.REVOKED_AT,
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
    revoked: bool


def as_joined(store: Store, invited: Link) -> Link:
    """The link that this door would have if it took an invitation."""
    old = link.read(store.folder)
    if old and not (old.hub == invited.hub and (old.door == invited.door or old.uid == (invited.uid or ""))):
        raise SyncError(f"This door has already joined a hub, as {old.door}; run `fanlight hub leave` first")
    if doors.names(store):
        raise SyncError("This data folder is a hub's; a door needs one of its own")
    if old and link.split_token(old.token)[0] == invited.token:
        return replace(invited, token=old.token)
    return invited.for_machine(store.folder)


def join(store: Store, invited: Link) -> Link:
    with locked(store.folder / LOCK):
        joined = as_joined(store, invited)
        with store.writing():
            if (old := link.read(store.folder)) is None or old.token != joined.token:
                state.REVOKED_AT.clear(store)
            audit.note(store, "joined a hub")
        link.write(store.folder, joined)
    return joined


def erase_people(store: Store) -> int:
    """Delete the hub's people, also those of a download that is unfinished. Returns how many were in use."""
    erased.mark_for_scrub(store, [], changes.staged_uids(store, left=False))
    changes.unstage(store)
    return erasure.delete_people(store, people.uids_from_hub(store))


def leave(store: Store, lose_hits: bool) -> int:
    """Leave the hub. Its people go, with their hits. Returns how many people."""
    with locked(store.folder / LOCK):
        link.require(store.folder)
        with store.writing():
            if (waiting := outbox.backlog(store, outbox.HUB).waiting) and not lose_hits:
                raise SyncError(f"{waiting} hits have not reached the hub; send them first, or give --lose-hits")
            gone = erase_people(store)
            outbox.remove_through(store, outbox.HUB)
            for key in HUB_STATE:
                key.clear(store)
            audit.note(store, f"left the hub, with {waiting} hits unsent")
        (store.folder / HUB_FILE).unlink(missing_ok=True)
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
            revoked=state.REVOKED_AT.get(store) is not None,
        )
