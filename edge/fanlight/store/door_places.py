"""Where each door has been, when it was watching, and how far its hub has heard. A door calls itself ''."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from fanlight.core.labels import Direction
from fanlight.store.connection import as_row
from fanlight.store.database import Store

# An open watch was going on when it was last written. An unknown one stands for the time on an earlier release.
WatchState = Literal["open", "closed", "unknown"]


@dataclass(frozen=True)
class Placement:
    """A door's place and direction from a time on: as its own settings say, or as its hub does."""

    door: str
    since: float
    place: str  # empty if its settings name none, or if the hub goes back to them
    direction: Direction
    by_hub: bool = False


@dataclass(frozen=True)
class Watch:
    """A span of time in which a door would have named whoever came through."""

    door: str
    since: float
    until: float
    state: WatchState


def placements(store: Store, door: str | None = None) -> list[Placement]:
    """The placements of all doors or one, the earliest first."""
    where, values = ("true", []) if door is None else ("door = ?", [door])
    return store.db.records(Placement, f"select * from door_places where {where} order by since", values)


def place(store: Store, placement: Placement) -> None:
    """Store a placement. It replaces any later one from the same source."""
    with store.writing(exclusive=False):
        sql = "delete from door_places where door = :door and by_hub = :by_hub and since >= :since"
        store.db.execute(sql, row := as_row(placement))
        store.db.insert("door_places", [row])


def save_watches(store: Store, watches: Iterable[Watch]) -> None:
    """Store watches. An older copy of a watch, as from an older stick, changes nothing."""
    update = "until = excluded.until, state = excluded.state where excluded.until >= door_watches.until"
    store.db.insert("door_watches", list(map(as_row, watches)), f"(door, since) do update set {update}")


def watches(store: Store, doors: Collection[str], since: float, until: float) -> list[Watch]:
    """The watches that overlap a span of time, the earliest first."""
    sql = "select * from door_watches where door in ? and until >= ? and since <= ? order by since"
    return store.db.records(Watch, sql, [list(doors), since, until])


def last_watch(store: Store) -> Watch | None:
    """This door's own latest watch."""
    return store.db.record(Watch, "select * from door_watches where door = '' order by since desc limit 1")


def synced_to(store: Store) -> dict[str, float]:
    """By door: the time up to which the hub has all its hits and watches."""
    return dict(store.db.rows("select door, synced_to from door_syncs"))


def note_sync(store: Store, door: str, time: float) -> None:
    update = "synced_to = greatest(door_syncs.synced_to, excluded.synced_to)"
    store.db.insert("door_syncs", [{"door": door, "synced_to": time}], f"(door) do update set {update}")


def expire(store: Store, oldest: float) -> None:
    store.db.execute("delete from door_watches where until < ?", [oldest])
