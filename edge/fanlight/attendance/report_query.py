"""What a report is asked, what it gives, and how it is taken up again at a later page."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from fanlight.core.clock import local_time
from fanlight.core.errors import RecordError
from fanlight.store import lessons
from fanlight.store.classes import ALWAYS, from_number, to_number
from fanlight.store.database import Store
from fanlight.store.lessons import Lesson

Row = dict[str, str | float | datetime | None]
Rows = Iterator[tuple[str, Row]]  # each with the value of `after` that starts a page at it
Bars = Mapping[str, Mapping[str, int]]  # for a plot: each bar's label, and its counts by series


@dataclass(frozen=True)
class Query:
    """What a report is asked for. It covers the lessons that start from `since` and before `before`."""

    since: datetime | None = None
    before: datetime | None = None
    classes: Collection[int] | None = None
    person: str | None = None  # their uid
    percent: float = 90
    days: int = 3
    after: str = ""


@dataclass(frozen=True)
class Report:
    """A table, whose rows are read as they are wanted, and the figures for its plot."""

    covers: lessons.Filter
    columns: Sequence[str]
    rows: Rows
    bars: Callable[[], Bars] = dict
    notes: list[str] = field(default_factory=list)
    headline: str = ""


def so_far(store: Store, query: Query, since: datetime | None = None) -> lessons.Filter:
    """The lessons of the query that have begun. Without a start, those of this term."""
    now = local_time(store.clock.now()).replace(second=0, microsecond=0) + timedelta(minutes=1)
    before = min(query.before or now, now)
    return lessons.Filter(
        query.since or since or lessons.term_start(store, before), before, query.classes, query.person
    )


def place_in(after: str, parts: int) -> list[int]:
    """The numbers in a value of `after`: all 0 for the first page."""
    numbers = after.split("_") if after else ["0"] * parts
    if len(numbers) != parts or not all(number.isdecimal() and len(number) < 18 for number in numbers):
        raise RecordError("That is not a place in this report")
    return list(map(int, numbers))


def place_of(lesson: Lesson) -> str:
    """The value of `after` that starts a list of lessons at this one."""
    return f"{to_number(lesson.start)}_{lesson.class_id}"


def first_lesson(after: str) -> tuple[int, datetime]:
    """The key of the lesson that `place_of` gave this for."""
    start, class_id = place_in(after, 2)
    try:
        return class_id, from_number(start) if start else ALWAYS
    except ValueError:
        raise RecordError("That is not a place in this report") from None


def numbered(rows: Iterable[Row], first: int) -> Rows:
    """The rows from a page's start, for a report whose pages go by the number of the row."""
    return ((str(number), row) for number, row in enumerate(rows, first))
