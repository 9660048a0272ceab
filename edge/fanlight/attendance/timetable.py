"""A timetable as a file gives it, before it is compared with the lessons on record."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from fanlight.core.errors import SheetError
from fanlight.core.text import name_key

MAX_LESSONS = 1_000_000
MAX_TERM_DAYS = 731


@dataclass(frozen=True)
class Term:
    """The first and last day of repeating lessons, where the file does not give them."""

    first: date | None = None
    last: date | None = None


@dataclass(frozen=True, slots=True)
class PlannedLesson:
    """One lesson of a class, in local time. With no places, any door counts."""

    class_name: str
    start: datetime
    end: datetime
    places: tuple[str, ...]
    series: str = ""  # what it has in common with its repeats, so that a later import can shorten them


@dataclass
class ClassTimetable:
    """What a file says of one class."""

    name: str = ""
    lessons: dict[datetime, PlannedLesson] = field(default_factory=dict)  # by start
    spans: set[tuple[date, date]] = field(default_factory=set)  # on these days, the class has no other lessons
    teachers: set[str] = field(default_factory=set)


class Timetable:
    """Collects the lessons of a file, by the `name_key` of their class."""

    def __init__(self) -> None:
        self.classes = defaultdict[str, ClassTimetable](ClassTimetable)
        self.notes: list[str] = []  # of what was passed over
        self._count = 0

    def cover(self, class_name: str, first: date, last: date, teachers: Iterable[str] = ()) -> None:
        """Say that the file speaks for a class on these days."""
        found = self.classes[name_key(class_name)]
        found.name = found.name or class_name
        found.spans.add((first, last))
        found.teachers.update(teachers)

    def add(self, lesson: PlannedLesson) -> None:
        """Add a lesson. Two of a class that start together are one, held in both places."""
        self._count += 1
        check_size(self._count)
        lessons = self.classes[name_key(lesson.class_name)].lessons
        if twin := lessons.get(lesson.start):
            places = {name_key(place): place for place in (*twin.places, *lesson.places)}
            lesson = replace(twin, end=max(twin.end, lesson.end), places=tuple(places.values()))
        lessons[lesson.start] = lesson


def check_size(lessons: float) -> None:
    if lessons > MAX_LESSONS:
        raise SheetError(f"it has more than {MAX_LESSONS:,} lessons; import a term or a department at a time")


def days_between(first: date, last: date) -> list[date]:
    """Each day of a term, with both ends."""
    if last < first:
        raise SheetError(f"the term ends on {last}, before it starts on {first}")
    if (last - first).days > MAX_TERM_DAYS:
        raise SheetError(f"the term from {first} to {last} is longer than two years")
    return [first + timedelta(days=step) for step in range((last - first).days + 1)]
