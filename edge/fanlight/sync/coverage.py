"""A door tells its hub where it is and when it was watching, once all its hits have gone ahead."""

from fanlight.attendance import places
from fanlight.store import door_places, state
from fanlight.store.database import Store
from fanlight.store.door_places import Placement, Watch
from fanlight.sync import wire


def of_door(store: Store, moment: float) -> wire.SentCoverage:
    """What the hub has not had. `moment` is from before the outbox was last read."""
    watches = door_places.watches(store, [""], state.WATCHES_SENT_TO.get(store), 2**35)[-wire.MAX_ROWS :]
    placements = door_places.placements(store, "")[-wire.MAX_ROWS :]
    return wire.SentCoverage(
        synced_to=moment if store.clock.trusted else 0,
        places=wire.valid(wire.PlaceRow, [(each.since, each.place, each.direction) for each in placements]),
        watches=wire.valid(wire.WatchRow, [(each.since, each.until, each.state) for each in watches]),
    )


def mark_sent(store: Store, sent: wire.SentCoverage) -> None:
    """Note what the hub now has. The last watch is sent again each time, since it may have grown or been closed."""
    if sent.watches:
        state.WATCHES_SENT_TO.set(store, min(sent.watches[-1][0], sent.synced_to))


def take(store: Store, door: str, sent: wire.SentCoverage) -> None:
    """Store a door's places and watches at the hub. Hearing them twice, or late, does no harm."""
    places.take_from_door(store, door, [Placement(door, *row) for row in sent.places])
    door_places.save_watches(store, [Watch(door, *row) for row in sent.watches])
    door_places.note_sync(store, door, min(sent.synced_to, store.clock.now()))
