"""A lesson's register: each member with their mark, or the reason why they have none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from fanlight.attendance import marking
from fanlight.attendance.coverage import Coverage, Why
from fanlight.attendance.places import Places
from fanlight.attendance.rule import opens_at
from fanlight.core.clock import iso_time, local_time, read_moment
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.core.text import name_key, searchable
from fanlight.store import lessons, mark_totals, marks
from fanlight.store.classes import SchoolClass
from fanlight.store.database import Store
from fanlight.store.lessons import Lesson
from fanlight.store.marks import Seat

DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Line:
    """A member's seat at a lesson, and the reason if it is unmarked."""

    seat: Seat
    reason: Why | None

    @property
    def mark(self) -> str:
        return self.seat.mark or "unmarked"

    @property
    def why(self) -> str:
        if self.seat.staff:
            return f"marked by {self.seat.staff.by}"
        if self.reason or not (camera := self.seat.camera):
            return str(self.reason)
        return "stayed from the lesson before" if camera.stayed else f"seen at {local_time(camera.seen_at):%H:%M}"

    @property
    def is_of_the_rest(self) -> bool:
        """Whether "mark the rest absent" takes them. It leaves those who could be in the room with a door watching."""
        return self.reason not in (None, Why.NO_FACE, Why.HELD)

    def as_json(self) -> dict[str, Any]:
        return {"person": self.seat.person, "name": self.seat.name, "mark": self.mark, "why": self.why}


@dataclass(frozen=True)
class Register:
    """A lesson, with a line for each member in order of name."""

    lesson: Lesson
    lines: list[Line]

    @property
    def counts(self) -> Counter[str]:
        return Counter(line.mark for line in self.lines)


def lesson_as_json(lesson: Lesson) -> dict[str, Any]:
    span = {"start": iso_time(lesson.start.timestamp()), "end": iso_time(lesson.end.timestamp())}
    return {"class": lesson.class_name, **span, "places": list(lesson.places), "unmarked": lesson.unmarked}


def lesson_at(store: Store, settings: Settings, of: SchoolClass, when: str | None) -> Lesson:
    """The class's lesson that is going on or about to start, at a time that a user gave.

    For a day, or for now, its only lesson on that day will do too.
    """
    at = local_time(moment := read_moment(when, "at") if when else store.clock.now())
    whole_day = ":" not in (when or "")
    near = list(lessons.find(store, lessons.Filter(at - DAY, at + 2 * DAY, [of.id])))
    going_on = [each for each in near if each.start <= at < each.end]
    opened = [each for each in near if opens_at(each, settings.attendance) <= moment and at <= each.end]
    that_day = [each for each in near if each.start.date() == at.date()]
    if found := going_on[-1:] or opened[-1:] or (that_day if whole_day and len(that_day) == 1 else []):
        return found[0]
    times = ", ".join(f"{each.start:%H:%M}-{each.end:%H:%M}" for each in that_day)
    hint = f"that day it has {times}" if times else "it has none that day"
    raise RecordError(f"{of.name} has no lesson at {at:%Y-%m-%d %H:%M}: {hint}")


def _at_one_time(
    store: Store, settings: Settings, places: Places, together: list[Lesson], uid: str | None
) -> Iterator[Register]:
    """The registers of lessons that start at the same time."""
    start, seats = together[0].start, defaultdict[int, list[Seat]](list)
    opens, closes = opens_at(together[0], settings.attendance), max(each.end for each in together).timestamp()
    doors = {
        each.key: {door for at in each.places for door in places.entrances(each.end.timestamp()).get(name_key(at), [])}
        for each in together
    }
    with store.reading():
        found = marks.seats(
            store, lessons.starting_at(start, [each.class_id for each in together]), [uid] if uid else None
        )
        groups = mark_totals.groups_of_the_nameable(store, {seat.uid for seat in found if not seat.mark})
        coverage = Coverage(store, places, set[str]().union(*doors.values()) if groups else (), opens, closes)
    for seat in sorted(found, key=lambda seat: (searchable(seat.name), seat.person)):
        seats[seat.class_id].append(seat)
    for lesson in together:
        unseen = coverage.of_doors(doors[lesson.key], opens, lesson.end.timestamp())
        sent = [
            places.hub_doors[door].groups for door in doors[lesson.key] if door
        ]  # a door has only its groups' faces
        lines = []
        for seat in seats[lesson.class_id]:
            has_face = seat.uid in groups and (not sent or any(groups[seat.uid].intersection(each) for each in sent))
            reason = None if seat.mark else Why.HELD if seat.camera else unseen if has_face else Why.NO_FACE
            lines.append(Line(seat, reason))
        yield Register(lesson, lines)


def of_lessons(store: Store, settings: Settings, held: Iterable[Lesson], uid: str | None = None) -> Iterator[Register]:
    """The registers of lessons that come in order of start, a few at a time. With `uid`, only that person's line."""
    places = Places(store, settings)
    for _, together in groupby(enumerate(held), key=lambda pair: (pair[1].start, pair[0] // lessons.PAGE)):
        yield from _at_one_time(store, settings, places, [lesson for _, lesson in together], uid)


def of_lesson(store: Store, settings: Settings, lesson: Lesson) -> Register:
    return next(of_lessons(store, settings, [lesson]))


def require(store: Store, class_id: int, start: datetime) -> Lesson:
    if not (lesson := next(lessons.find(store, lessons.starting_at(start, [class_id])), None)):
        raise RecordError("There is no such lesson; it may have been moved")
    return lesson


def mark_the_rest_absent(store: Store, settings: Settings, lesson: Lesson) -> Register:
    """Mark those absent who are unmarked at this moment, but for anyone the camera could not have marked."""
    marking.catch_up(store, settings)
    with store.writing():
        if store.clock.now() < lesson.start.timestamp():
            raise RecordError("The lesson has not started yet")
        rest = [line.seat.uid for line in of_lesson(store, settings, lesson).lines if line.is_of_the_rest]
        marking.mark_by_hand(store, settings, lesson, rest, "absent")
        return of_lesson(store, settings, lesson)
