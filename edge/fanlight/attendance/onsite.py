"""Who is on site now, as far as the doors can tell."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from fanlight.attendance.coverage import SLACK, Coverage, Why
from fanlight.attendance.places import Places
from fanlight.core.clock import iso_time, local_time
from fanlight.core.settings import Settings
from fanlight.core.text import name_key, searchable
from fanlight.store import counts, crossings
from fanlight.store.database import Store

CAUTION = (
    "This helps a roll call, and does not replace one. A camera misses people, knows only those who consent,"
    " and sees nobody leave unless a door faces out."
)


@dataclass(frozen=True, slots=True)
class Presence:
    """Where and when someone was last known to be."""

    person: str
    name: str
    place: str
    since: float

    def as_json(self) -> dict[str, Any]:
        return {"person": self.person, "name": self.name, "place": self.place, "since": iso_time(self.since)}


@dataclass(frozen=True)
class DoorFault:
    """A door at which people may be passing unknown to the list."""

    door: str
    place: str
    why: Why


@dataclass(frozen=True)
class OnSite:
    """Who is on site, by today's hits and marks. The people are in order of place and name."""

    time: float
    people: list[Presence]  # last seen going in
    vouched_for: list[Presence]  # seen by no door, but marked by staff at a lesson
    gone_out: int
    strangers: dict[str, int]  # who came in, by place
    out_of_touch: list[DoorFault]

    def as_json(self) -> dict[str, Any]:
        return {
            "time": iso_time(self.time),
            "caution": CAUTION,
            "people": [each.as_json() for each in self.people],
            "marked_by_staff": [each.as_json() for each in self.vouched_for],
            "gone_out": self.gone_out,
            "strangers": self.strangers,
            "out_of_touch": [vars(each) for each in self.out_of_touch],
        }


def _in_order(found: list[Presence]) -> list[Presence]:
    return sorted(found, key=lambda each: (each.place, searchable(each.name), each.person))


def out_of_touch(store: Store, places: Places) -> list[DoorFault]:
    """The doors that are not known to be watching now."""
    moment = store.clock.now()
    coverage = Coverage(store, places, places.doors, moment - SLACK, moment)
    faults = ((door, coverage.fault_now(door)) for door in places.doors)
    return [DoorFault(door, places.of(door, moment).place, why) for door, why in faults if why]


def now(store: Store, settings: Settings) -> OnSite:
    moment = store.clock.now()
    today = datetime.combine(local_time(moment), time())
    with store.reading():
        places, latest = Places(store, settings), crossings.latest(store, today.timestamp())
        vouched = crossings.vouched_for(store, today, local_time(moment + 60))
        came_in = counts.strangers_in(store, today.timestamp(), moment + SLACK)
        faults = out_of_touch(store, places)
    spellings, inside, strangers = places.names(moment), [], Counter[str]()
    for hit in latest:
        if (at := places.of(hit.door, hit.time)).direction == "in":
            inside.append(Presence(hit.person, hit.name, spellings.get(name_key(at.place), at.place), hit.time))
    for door, count in came_in.items():
        if (at := places.of(door, moment)).direction == "in" and count:
            strangers[spellings.get(name_key(at.place), at.place)] += count
    seen = {hit.person for hit in latest}
    by_staff = {each.person: Presence(each.person, each.name, each.place, each.time) for each in vouched}
    unseen = [each for each in by_staff.values() if each.person not in seen]
    return OnSite(moment, _in_order(inside), _in_order(unseen), len(latest) - len(inside), dict(strangers), faults)
