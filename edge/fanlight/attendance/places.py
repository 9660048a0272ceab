"""Which place each door belongs to, and which way it faces, at any time."""

import socket
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from fanlight.core.errors import RecordError
from fanlight.core.labels import Direction
from fanlight.core.settings import Settings, is_name
from fanlight.core.text import name_key, tidy
from fanlight.store import audit, door_places, doors, marks_due, state
from fanlight.store.database import Store
from fanlight.store.door_places import Placement
from fanlight.store.lessons import ANY_DOOR

MAX_HIT_DELAY = 60  # seconds by which a hit's time may lie before the start of the agent that made it


@dataclass(frozen=True)
class Position:
    """A door's place and direction."""

    place: str
    direction: Direction
    by_hub: bool = False


class Places:
    """The doors of a site, read once. What the hub has set wins over a door's settings."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._settings, self._history = settings, defaultdict[str, list[Placement]](list)
        self._changes: list[float] = []
        for placement in door_places.placements(store):
            self._history[placement.door].append(placement)
            self._changes.append(placement.since)
        self._entrances: tuple[int, dict[str, list[str]]] = -1, {}  # as they were between two changes
        self.hub_doors = {door.name: door for door in doors.listing(store)}
        self.doors = [*self.hub_doors, *([""] if "" in self._history or not self.hub_doors else [])]

    def of(self, door: str, time: float) -> Position:
        """A door's place and direction at a time.

        Its first place counts from the beginning. One that was never given a place is a place of its own.
        """
        history = self._history.get(door, [])
        set_at_hub = [each for each in history if each.by_hub and each.since <= time]
        if set_at_hub and set_at_hub[-1].place:
            return Position(set_at_hub[-1].place, set_at_hub[-1].direction, by_hub=True)
        own = [each for each in history if not each.by_hub]
        own = own[max(sum(each.since <= time for each in own) - 1, 0) :]
        place = next((each.place for each in own if each.place), None)
        place = place or door or tidy(self._settings.place or socket.gethostname())
        return Position(place, own[0].direction if own else "in" if door else self._settings.direction)

    def entrances(self, time: float) -> dict[str, list[str]]:
        """The doors that face those who go in: by the `name_key` of their place, and all under ANY_DOOR."""
        if (era := bisect(self._changes, time)) != self._entrances[0]:
            self._entrances = era, {}
            for door in self.doors:
                if (position := self.of(door, time)).direction == "in":
                    for key in {name_key(position.place), ANY_DOOR}:
                        self._entrances[1].setdefault(key, []).append(door)
        return self._entrances[1]

    def names(self, time: float) -> dict[str, str]:
        """Each place that has a door, by its `name_key`."""
        names = [self.of(door, time).place for door in self.doors]
        return {name_key(name): name for name in [*names, *filter(None, [self._settings.place])]}


def note_own(store: Store, settings: Settings) -> None:
    """Record this door's place when its settings have changed, so that earlier hits keep theirs."""
    with store.writing():
        since = max(store.clock.now() - MAX_HIT_DELAY, state.LAST_HIT.get(store)[1] + 0.001)
        history = door_places.placements(store, "")
        since = max([since, *(each.since + 0.001 for each in history)])
        take_from_door(store, "", [Placement("", since, tidy(settings.place or ""), settings.direction)])


def take_from_door(store: Store, door: str, placements: Iterable[Placement]) -> None:
    """Record what is new in what a door says of its own places."""
    history = [each for each in door_places.placements(store, door) if not each.by_hub]
    for new in placements:
        if not history or (new.since > history[-1].since and replace(history[-1], since=new.since) != new):
            door_places.place(store, new)
            marks_due.add_for_door(store, door, new.since if any(each.place for each in history) else 0)
            history.append(new)


def set_at_hub(store: Store, door: str, place: str, direction: Direction, since: float | None = None) -> Placement:
    """Set a door's place and direction at the hub.

    An empty place goes back to the door's own settings. A door's first place counts for its earlier hits too.
    """
    if (place := tidy(place)) and not is_name(place):
        raise RecordError("Give a place of up to 200 characters, without a semicolon")
    with store.writing():
        door = doors.require(store, door).name
        if since is None:
            since = store.clock.now() if any(each.place for each in door_places.placements(store, door)) else 0
        door_places.place(store, placement := Placement(door, since, place, direction, by_hub=True))
        marks_due.add_for_door(store, door, since)
        audit.note(store, f"place of door {door} changed")
    return placement
