"""A door joins a hub, leaves it, and says how it stands with it."""

from typing import Any

from fanlight.core.errors import SyncError
from fanlight.core.files import locked
from fanlight.gallery import erasure
from fanlight.store import audit, outbox, state
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync.link import Link

LOCK = "sync.lock"  # the command line and the agent take turns with the hub
STATE = (
    "cursor",
    "arrival",
    "acked",
    "gallery_fresh_at",
    "gallery_fresh_lived",
    "gallery_made_at",
    "bundles_out",
    "by_stick",
)


def join(store: Store, new: Link) -> None:
    with locked(store.folder / LOCK):
        if (old := link.read(store.folder)) and (old.hub, old.door) != (new.hub, new.door):
            raise SyncError(f"This door has already joined a hub, as {old.door}; run `fanlight hub leave` first")
        with store.writing() as db:
            if db.table("doors").count:
                raise SyncError("This data folder is a hub's; a door needs one of its own")
            audit.note(db, "joined a hub")
        link.write(store.folder, new)


def leave(store: Store, lose_hits: bool) -> int:
    """The hub's people go, with their hits. Returns how many people."""
    with locked(store.folder / LOCK):
        link.require(store.folder)
        with store.writing() as db:
            if (waiting := outbox.backlog(db, outbox.HUB)[0]) and not lose_hits:
                raise SyncError(f"{waiting} hits have not reached the hub; send them first, or give --lose-hits")
            gone = erasure.delete_people(db, [row[0] for row in db.execute("select uid from people where from_hub")])
            db.execute("delete from outbox where destination = ?", [outbox.HUB])
            db.execute("delete from arriving")
            for name in STATE:
                state.put(db, name, None)
            audit.note(db, f"left the hub, with {waiting} hits unsent")
        (store.folder / link.FILE).unlink()
    return gone


def standing(store: Store) -> dict[str, Any]:
    joined = link.read(store.folder)
    with store.reading() as db:
        waiting, refused = outbox.backlog(db, outbox.HUB)
        return {
            "joined": joined is not None,
            "door": joined and joined.door,
            "url": joined and joined.url,
            "waiting": waiting,
            "refused": refused,
            "revision": state.get(db, "cursor", {}).get("revision"),
            "by_stick": state.get(db, "by_stick", False),
            "gallery_fresh_at": state.get(db, "gallery_fresh_at"),
        }
