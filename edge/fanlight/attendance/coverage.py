"""Whether the doors of a place can be believed when they saw nobody: were they watching, and has the hub heard?"""

from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum

from fanlight.attendance.places import Places
from fanlight.store import door_places
from fanlight.store.database import Store
from fanlight.store.door_places import Watch

SAVE_SECONDS = 60  # a door writes down that it is still watching, and tells its hub, this often
SLACK = 3 * SAVE_SECONDS  # so its word may be this old and still count for now
MAX_GAP = 10  # seconds between two watches that count as none


class Why(StrEnum):
    """Why someone is unmarked. Where several doors differ, the earliest of these counts."""

    NO_FACE = "no face on record"
    HELD = "held for review"
    NOT_SYNCED = "the door has not synced yet"
    NOT_WATCHING = "the door was not watching"
    UNKNOWN = "it is unknown whether the door was watching"
    NOT_SEEN = "not seen"


class Coverage:
    """What is known of some doors within a span of time."""

    def __init__(self, store: Store, places: Places, doors: Collection[str], since: float, until: float) -> None:
        self._now, self._doors, self._synced_to = store.clock.now(), places.hub_doors, door_places.synced_to(store)
        self._watches = defaultdict[str, list[Watch]](list)
        for watch in door_places.watches(store, doors, since - SLACK, until):
            self._watches[watch.door].append(watch)

    def of_doors(self, doors: Collection[str], since: float, until: float) -> Why:
        """Why nobody need have been seen at a place with these doors, or NOT_SEEN if they would have been."""
        reasons = {self.of_door(door, since, until) for door in doors if not self._was_retired(door, since)}
        return next((why for why in Why if why in reasons), Why.NOT_WATCHING)

    def of_door(self, door: str, since: float, until: float) -> Why:
        if door:
            needed, synced_to = min(until, self._now - SLACK), self._synced_to.get(door, 0)
            if synced_to < needed:  # a door on an earlier release says only that it has nothing left to send
                said = self._doors[door]
                has_sent_all = said.report and not said.report.waiting and (said.last_contact or 0) >= needed
                is_earlier_release = not synced_to or (said.last_contact or 0) > synced_to + SLACK
                is_by_stick = said.report and said.report.by_stick and synced_to
                return Why.UNKNOWN if has_sent_all and is_earlier_release and not is_by_stick else Why.NOT_SYNCED
        until = min(until, self._now)
        reached, why = min(since, until), Why.NOT_SEEN
        for watch in self._watches[door]:
            end = watch.until + (SLACK if watch.state == "open" else 0)
            if watch.since <= reached + MAX_GAP and end >= reached and (reached < until or since >= until):
                reached, why = end, Why.UNKNOWN if watch.state == "unknown" else why
        return why if reached + MAX_GAP >= until else Why.NOT_WATCHING

    def _was_retired(self, door: str, time: float) -> bool:
        return bool(door) and not self._doors[door].token_hash and (self._doors[door].last_contact or 0) < time

    def fault_now(self, door: str) -> Why | None:
        """Why a door's latest word is not that it is watching."""
        if self._was_retired(door, self._now):
            return None
        why = self.of_door(door, self._now - 2 * MAX_GAP, self._now)
        return None if why == Why.NOT_SEEN else why
