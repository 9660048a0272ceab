"""Finding the hits on record, as lists, exports and the API give them."""

import datetime
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from fanlight.core.clock import iso_time, midnight
from fanlight.core.errors import RecordError
from fanlight.core.text import name_key, tidy
from fanlight.store import doors
from fanlight.store.database import Store
from fanlight.store.hits import Hit

PAGE = 2000


@dataclass(frozen=True)
class ListedHit(Hit):
    """A hit with its person's name and uid."""

    COLUMNS = (
        *("time", "person", "name", "score", "id", "door", "expression", "confirmed", "clock_trusted", "sequence"),
        *("held", "entered"),
    )

    name: str = ""
    uid: str = ""

    def as_json(self) -> dict[str, Any]:
        shown = {"time": iso_time(self.time), "score": round(self.score, 4)}
        return {column: getattr(self, column) for column in self.COLUMNS} | shown


@dataclass(frozen=True)
class DaySummary:
    """When one person was first and last seen on one local day."""

    COLUMNS = ("day", "person", "name", "first", "last", "passages")

    person: str
    name: str
    first: float
    last: float
    passages: int

    def as_json(self) -> dict[str, Any]:
        first, last = iso_time(self.first), iso_time(self.last)
        return {"day": first[:10]} | asdict(self) | {"first": first, "last": last}


@dataclass(frozen=True)
class HitFilter:
    """Which hits are wanted."""

    person: str | None = None
    since: float = float("-inf")
    before: float = float("inf")
    door: str | None = None
    id: str = ""  # of hits at exactly `before`, those with a lower id are included: the way to the next page
    held: bool | None = False  # True for only those that wait for review, and None for both kinds
    people: list[str] | None = None  # in place of `person`, any of several
    doors: list[str] | None = None  # likewise
    groups: list[str] | None = None  # that their person is now in

    @classmethod
    def of(
        cls, store: Store, ids: Sequence[str], door_names: Sequence[str], group_names: Sequence[str], **more: Any
    ) -> Self:
        """From what a user gave. An unknown door or group is an error, since no hits would read as "nobody came"."""
        at, held = (
            doors_meant(store, door_names),
            store.db.column("select distinct name from memberships") if group_names else [],
        )
        for name in (name for name in group_names if name_key(name) not in map(name_key, held)):
            raise RecordError(f"There is no group {tidy(name)[:200]!r}")
        return cls(
            person=ids[0] if len(ids) == 1 else None,
            people=list(ids) if len(ids) > 1 else None,
            door=at[0] if at and len(at) == 1 else None,
            doors=at if at and len(at) > 1 else None,
            groups=[name for name in held if name_key(name) in map(name_key, group_names)] or None,
            **{name: value for name, value in more.items() if value is not None},
        )

    def as_sql(self) -> str:
        parts = ["time >= :since and time <= :before and (time < :before or hits.id < :id)"]
        if self.held is not None:
            parts.append("held" if self.held else "not held")
        if self.person is not None:
            parts.append("person = :person")
        if self.door is not None:  # the first form keeps to the person's index, and the second lets in the door's
            parts.append("door || '' = :door" if self.person is not None else "door = :door and door != ''")
        if self.people is not None:
            parts.append("person in :people")
        if self.doors is not None:
            parts.append("door || '' in :doors")
        if self.groups is not None:
            member = "people join memberships on memberships.person = uid where people.id = hits.person and current"
            parts.append(f"exists (select 1 from {member} and memberships.name in :groups)")
        return " and ".join(parts)


def doors_meant(store: Store, names: Sequence[str]) -> list[str] | None:
    """The doors of a filter, whose names may be in any case. None if it names none."""
    known, found = doors.names(store) if names else [], []
    for name in map(tidy, names):
        if not (fitting := [name] if name in known else [each for each in known if name_key(each) == name_key(name)]):
            likely = difflib.get_close_matches(name[:200], known, n=1)
            hint = f" (did you mean {likely[0]!r}?)" if likely else "" if known else "; only a hub has several"
            raise RecordError(f"There is no door {name[:200]!r}{hint}")
        found += fitting
    return found or None


def find(store: Store, wanted: HitFilter, page: int = PAGE) -> Iterator[ListedHit]:
    """The hits that fit, newest first. It reads a page at a time, so that a slow reader never holds up an erasure."""
    newest = f"select * from hits where {wanted.as_sql()} order by time desc, id desc limit :page"
    sql = f"select hits.*, name, uid from ({newest}) as hits join people on people.id = person"
    while found := store.db.records(
        ListedHit, f"{sql} order by time desc, hits.id desc", vars(wanted) | {"page": page}
    ):
        wanted = replace(wanted, before=found[-1].time, id=found[-1].id)
        yield from found


def by_day(store: Store, wanted: HitFilter) -> Iterator[DaySummary]:
    """A summary for each local day and person. The latest day comes first."""
    seen = "select person, min(time) as first, max(time) as last, count(*) as passages from hits"
    sql = (
        f"select seen.*, name from ({seen} where {wanted.as_sql()} group by person) as seen"
        " join people on id = person order by first"
    )
    while latest := next(find(store, wanted, page=1), None):
        start = midnight(datetime.date.fromtimestamp(latest.time))
        yield from store.db.records(DaySummary, sql, vars(replace(wanted, since=max(wanted.since, start))))
        wanted = replace(wanted, before=start, id="")


def count_and_last(store: Store, person: str) -> tuple[int, float | None]:
    """How many hits a person has, and the time of the latest. Held ones do not count."""
    ((count, last),) = store.db.rows("select count(*), max(time) from hits where person = ? and not held", [person])
    return count, last
