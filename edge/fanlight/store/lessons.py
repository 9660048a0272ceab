"""The timetable: each lesson of each class, in local time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from fanlight.store.classes import ALWAYS, LOCAL_TIME, NEVER, from_number, only, to_number
from fanlight.store.connection import as_row, stored_as
from fanlight.store.database import Store

ANY_DOOR = "any door"  # the place of a daily register
PAGE = 200
TERM_GAP = timedelta(days=14)  # longer than a half-term holiday
ON_REGISTER = "m.class_id = lessons.class_id and m.since <= lessons.starts and lessons.starts < m.until"
IS_MARKED = "exists (select 1 from marks where member = m.member and starts = lessons.starts and mark is not null)"
_UNMARKED = f"select count(*) from class_members as m where {ON_REGISTER} and not {IS_MARKED}"
_THEIRS = "class_id in (select class_id from class_members where person in :uids)"
_PLACES = {"read": lambda text: tuple(filter(None, text.split(";"))), "write": ";".join}


@dataclass(frozen=True)
class Lesson:
    """One meeting of a class. With no places, the camera marks nobody."""

    class_id: int
    start: datetime = field(metadata=stored_as("starts") | LOCAL_TIME)
    end: datetime = field(metadata=stored_as("ends") | LOCAL_TIME)
    places: tuple[str, ...] = field(metadata=_PLACES)
    series: str = ""  # what it has in common with its repeats
    class_name: str = field(default="", compare=False)
    unmarked: int = field(default=0, compare=False)  # of its members

    @property
    def key(self) -> tuple[int, datetime]:
        return self.class_id, self.start


@dataclass(frozen=True)
class Filter:
    """Which lessons are wanted: by their start, their class, and someone who is on their register."""

    since: datetime = ALWAYS
    before: datetime = NEVER
    classes: Collection[int] | None = None
    person: str | None = None  # their uid

    def as_sql(self) -> str:
        parts = ["lessons.starts >= :since and lessons.starts < :before", only(self.classes, "lessons.class_id")]
        if self.person is not None:
            parts.append("lessons.class_id in (select class_id from class_members where person = :person)")
            parts.append(f"exists (select 1 from class_members as m where m.person = :person and {ON_REGISTER})")
        return " and ".join(parts)

    def values(self) -> dict[str, Any]:
        span = {"since": to_number(self.since), "before": to_number(self.before)}
        return span | {"classes": list(self.classes or ()), "person": self.person}


def save(store: Store, lessons: Sequence[Lesson]) -> None:
    rows = [as_row(lesson) for lesson in lessons]
    for row in rows:
        del row["class_name"], row["unmarked"]
    changes = ", ".join(f"{column} = excluded.{column}" for column in ("ends", "places", "series"))
    store.db.insert("lessons", rows, f"(class_id, starts) do update set {changes}")


def delete(store: Store, lessons: Iterable[Lesson]) -> None:
    """Delete lessons, with their marks."""
    keys = [(lesson.class_id, to_number(lesson.start)) for lesson in lessons]
    with store.writing():
        members = "select member from class_members where class_id = ?"
        store.db.execute_many(f"delete from marks where member in ({members}) and starts = ?", keys)
        store.db.execute_many("delete from lessons where class_id = ? and starts = ?", keys)


def find(
    store: Store, wanted: Filter, first: tuple[int, datetime] = (0, ALWAYS), unfinished_at: datetime | None = None
) -> Iterator[Lesson]:
    """The lessons that fit, in order of start, from the key `first` on.

    It reads a page at a time, so a slow reader holds nothing up.
    With `unfinished_at`, only those that had ended by then, and still have someone unmarked.
    """
    unfinished = "unmarked > 0 and ends <= :now" if unfinished_at else "true"
    page = (
        f"select * from lessons where {wanted.as_sql()} and {unfinished} and (starts > :since or class_id >= :class_id)"
        f" order by starts, class_id limit {PAGE}"
    )
    sql = f"select page.*, name as class_name from ({page}) as page join classes using (class_id)"
    values = wanted.values() | {"now": to_number(unfinished_at or NEVER), "class_id": 0}
    if first[1] >= wanted.since:
        values |= {"class_id": first[0], "since": to_number(first[1])}
    while True:
        yield from (found := store.db.records(Lesson, f"{sql} order by starts, page.class_id", values))
        if len(found) < PAGE:
            return
        values |= {"class_id": found[-1].class_id + 1, "since": to_number(found[-1].start)}


def of_people(store: Store, wanted: Filter, uids: Collection[str]) -> list[Lesson]:
    """The lessons of the classes that these people have been in, all at once and in no order."""
    sql = f"select lessons.*, name as class_name from lessons join classes using (class_id) where {wanted.as_sql()}"
    return store.db.records(Lesson, f"{sql} and lessons.{_THEIRS}", wanted.values() | {"uids": list(uids)})


def count_by_day(store: Store, wanted: Filter, now: datetime) -> dict[datetime, tuple[int, int]]:
    """How many registers of lessons that have ended are finished, and how many are not."""
    days, values = defaultdict[datetime, list[int]](lambda: [0, 0]), wanted.values() | {"now": to_number(now)}
    for column, which in enumerate(("true", "unmarked > 0")):  # each has an index of its own
        sql = f"select starts, count(*) from lessons where {wanted.as_sql()} and ends <= :now and {which}"
        for start, count in store.db.rows(f"{sql} group by starts order by starts", values):
            days[from_number(start // 10**4 * 10**4)][column] += count
    return {day: (ended - unfinished, unfinished) for day, (ended, unfinished) in days.items()}


def any_on_record(store: Store) -> bool:
    return store.db.value("select 1 from lessons limit 1") is not None


def term_start(store: Store, now: datetime) -> datetime:
    """The midnight before the first lesson since the last long gap in the timetable."""
    first = store.db.value("select max(starts) from lessons where starts <= ?", [to_number(now)])
    earlier = "select min(starts) from lessons where starts >= ?"
    while first and (found := store.db.value(earlier, [to_number(from_number(first) - TERM_GAP)])) < first:
        first = found
    return (from_number(first) if first else now).replace(hour=0, minute=0, second=0, microsecond=0)


def recount(store: Store, wanted: Filter) -> None:
    """Count again who is unmarked, after a change to these lessons' members or marks."""
    store.db.execute(f"update lessons set unmarked = ({_UNMARKED}) where {wanted.as_sql()}", wanted.values())


def add_unmarked(store: Store, changes: Mapping[tuple[int, datetime], int]) -> None:
    """Change the counts of unmarked members, by each lesson's key."""
    rows = [(change, class_id, to_number(start)) for (class_id, start), change in changes.items() if change]
    store.db.execute_many("update lessons set unmarked = unmarked + ? where class_id = ? and starts = ?", rows)


def discount(store: Store, uids: Collection[str]) -> None:
    """Take people who are about to be deleted out of those counts."""
    sql = f"update lessons set unmarked = unmarked - ({_UNMARKED} and m.person in :uids) where {_THEIRS}"
    store.db.execute(sql, {"uids": list(uids)})


def starting_at(start: datetime, class_ids: Collection[int]) -> Filter:
    return Filter(start, start + timedelta(minutes=1), class_ids)


def expire(store: Store, oldest: datetime) -> None:
    """Delete the lessons from before a time, with their marks, and the members who had left by then."""
    while old := list(islice(find(store, Filter(before=oldest)), PAGE)):
        delete(store, old)
    store.db.execute("delete from class_members where until < ?", [to_number(oldest)])
