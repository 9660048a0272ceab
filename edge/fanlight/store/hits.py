"""Finding the hits on record."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fanlight.core.clock import iso_time
from fanlight.store.database import Store

PAGE = 2000
COLUMNS = (
    "hits.id, time, person, name, round(score, 4) as score, door, expression, confirmed, sequence,"
    " doubted is null as clock_trusted, uid"
)
READABLE = {
    False: ["time", "person", "name", "score", "id", "door", "expression", "confirmed", "clock_trusted", "sequence"],
    True: ["day", "person", "name", "first", "last", "passages"],
}
_SHOWN: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("time", "first", "last"), iso_time),
    **dict.fromkeys(("confirmed", "clock_trusted"), bool),
}


@dataclass(frozen=True)
class Filter:
    person: str | None = None
    since: float = float("-inf")
    before: float = float("inf")
    door: str | None = None
    id: str = ""  # of hits at exactly `before`, those with a lower id are included: the way to the next page

    def as_sql(self) -> str:
        parts = ["time >= :since and time <= :before and (time < :before or hits.id < :id)"]
        if self.person is not None:
            parts.append("person = :person")
        if self.door is not None:  # the plus keeps to the person's index, and the last test lets in the door's
            parts.append("+door = :door" if self.person is not None else "door = :door and door != ''")
        return " and ".join(parts)


def find(store: Store, wanted: Filter, page: int = PAGE) -> Iterator[dict[str, Any]]:
    """Newest first. It reads a page at a time, so that a slow reader never holds up an erasure."""
    sql = (
        f"select {COLUMNS} from hits cross join people on people.id = person"
        f" where {wanted.as_sql()} order by time desc, hits.id desc limit :page"
    )
    place = asdict(wanted) | {"page": page}
    while True:
        with store.reading() as db:
            rows = list(db.query(sql, place))
        if not rows:
            return
        place |= {"before": rows[-1]["time"], "id": rows[-1]["id"]}
        yield from rows


def by_day(store: Store, wanted: Filter) -> list[dict[str, Any]]:
    """For each local day and person: when they were first and last seen. The latest day comes first."""
    days = (
        "select date(time, 'unixepoch', 'localtime') as day, person, min(time) as first, max(time) as last,"
        f" count(*) as passages from hits where {wanted.as_sql()} group by day, person"
    )
    sql = f"select days.*, name from ({days}) as days join people on id = person order by day desc, first"
    with store.reading() as db:
        return list(db.query(sql, asdict(wanted)))


def readable(store: Store, wanted: Filter, daily: bool = False) -> Iterator[dict[str, Any]]:
    return (as_read(row, daily) for row in (by_day(store, wanted) if daily else find(store, wanted)))


def as_read(row: dict[str, Any], daily: bool = False) -> dict[str, Any]:
    """As a list, an export and the API give it."""
    return {column: _SHOWN[column](row[column]) if column in _SHOWN else row[column] for column in READABLE[daily]}


def thumbnail(store: Store, hit: str) -> bytes | None:
    with store.reading() as db:
        return next((row[0] for row in db.execute("select jpeg from thumbnails where hit = ?", [hit])), None)
