"""Hits that are held for review: how many wait, and keeping a door and its hub in step about them."""

from fanlight.store import counts, hits, outbox, state
from fanlight.store.database import Store
from fanlight.store.hits import Hit


def count(store: Store) -> int:
    return store.db.count("hits", "held")


def note_hub(store: Store, takes_held: bool) -> None:
    """At a door, remember whether the hub knows of held hits. One that has just been upgraded gets what it lacks."""
    with store.writing():
        if takes_held == state.HUB_TAKES_HELD.get(store):
            return
        state.HUB_TAKES_HELD.set(store, takes_held)
        store.db.execute("delete from outbox where destination = ? and kind = 'held'", [outbox.HUB])
        if takes_held:
            hits.queue(store, "hit", store.db.records(Hit, "select * from hits where held or released order by time"))
            counts.mark_passers_unsent(store)


def released_for(store: Store, door: str, limit: int) -> list[str]:
    """At a hub, the ids of a door's hits that were confirmed here, and that the door may still be holding."""
    sql = "select id from released_hits join hits using (id) where released_hits.door = ? and not door_knows limit ?"
    return store.db.column(sql, [door, limit])


def note_door_knows(store: Store, hit: str) -> None:
    store.db.execute("update released_hits set door_knows = true where id = ?", [hit])
