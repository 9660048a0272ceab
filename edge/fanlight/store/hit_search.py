"""Finding the hits on record, as lists, exports and the API give them."""

import datetime
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from fanlight.core.clock import iso_time, midnight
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
class Filter:
    """Which hits are wanted."""

    person: str | None = None
    since: float = float("-inf")
    before: float = float("inf")
    door: str | None = None
    id: str = ""  # of hits at exactly `before`, those with a lower id are included: the way to the next page
    held: bool | None = False  # True for only those that wait for review, and None for both kinds

    def as_sql(self) -> str:
        parts = ["time >= :since and time <= :before and (time < :before or hits.id < :id)"]
        if self.held is not None:
            parts.append("held" if self.held else "not held")
        if self.person is not None:
            parts.append("person = :person")
        if self.door is not None:  # the first form keeps to the person's index, and the second lets in the door's
            parts.append("door || '' = :door" if self.person is not None else "door = :door and door != ''")
        return " and ".join(parts)


def find(store: Store, wanted: Filter, page: int = PAGE) -> Iterator[ListedHit]:
    """The hits that fit, newest first. It reads a page at a time, so that a slow reader never holds up an erasure."""
    newest = f"select * from hits where {wanted.as_sql()} order by time desc, id desc limit :page"
    sql = f"select hits.*, name, uid from ({newest}) as hits join people on people.id = person"
    while found := store.db.records(
        ListedHit, f"{sql} order by time desc, hits.id desc", vars(wanted) | {"page": page}
    ):
        wanted = replace(wanted, before=found[-1].time, id=found[-1].id)
        yield from found


def by_day(store: Store, wanted: Filter) -> Iterator[DaySummary]:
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
