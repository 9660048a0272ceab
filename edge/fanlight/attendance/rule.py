"""The rule by which the camera marks someone present or late. It reads no clock and no database."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from fanlight.core.clock import midnight
from fanlight.core.settings import AttendanceSettings
from fanlight.core.text import name_key
from fanlight.store.lessons import ANY_DOOR, Lesson
from fanlight.store.marks import CameraMark

MAX_BREAK = timedelta(minutes=20)  # between two lessons in one room, for someone to be taken to have stayed


@dataclass(frozen=True, slots=True)
class Crossing:
    """A person going in or out at a place, which is given by its `name_key`."""

    time: float
    place: str
    going_in: bool
    held: bool = False


def opens_at(lesson: Lesson, settings: AttendanceSettings) -> float:
    """When people are first expected for a lesson."""
    return lesson.start.timestamp() - 60 * settings.early_minutes


def _daily_mark(lesson: Lesson, crossings: Sequence[Crossing], settings: AttendanceSettings) -> CameraMark | None:
    """The day's first arrival at any door."""
    since, end = min(midnight(lesson.start.date()), opens_at(lesson, settings)), lesson.end.timestamp()
    arrivals = [each for each in crossings if each.going_in and since <= each.time < end]
    return _judge(lesson, min(arrivals, key=lambda each: each.held, default=None), settings)


def _room_mark(
    lesson: Lesson, crossings: Sequence[Crossing], settings: AttendanceSettings, may_have_stayed: bool
) -> CameraMark | None:
    """The first arrival at the lesson's place that was not undone by going out, or elsewhere, before it began."""
    places = set(map(name_key, lesson.places))
    opens, start, end = opens_at(lesson, settings), lesson.start.timestamp(), lesson.end.timestamp()
    stay = arrival = held = None
    for each in crossings:
        if each.time >= end:
            break
        comes_in = each.going_in and each.place in places
        if each.held:
            held = held or (each if comes_in and each.time >= opens else None)
        elif each.time < opens:
            stay = each if comes_in and may_have_stayed else None
        elif comes_in:
            arrival = arrival or each
        else:
            arrival = None if each.time < start else arrival
            stay = None if each.time <= start + 60 * settings.late_minutes else stay  # the lesson before may run over
    mark = _judge(lesson, arrival or held, settings)
    if stay and not (mark and mark.mark == "present"):
        return CameraMark("present", stay.time, stayed=True)
    return mark


def _judge(lesson: Lesson, arrival: Crossing | None, settings: AttendanceSettings) -> CameraMark | None:
    if not arrival:
        return None
    is_late = arrival.time > lesson.start.timestamp() + 60 * settings.late_minutes
    return CameraMark("held" if arrival.held else "late" if is_late else "present", arrival.time)


def _follows(lesson: Lesson, earlier: Lesson) -> bool:
    is_next = earlier.start < lesson.start <= earlier.end + MAX_BREAK
    return is_next and not set(map(name_key, lesson.places)).isdisjoint(map(name_key, earlier.places))


def camera_marks(
    lessons: Sequence[Lesson],
    crossings: Sequence[Crossing],
    settings: AttendanceSettings,
    missed: Container[tuple[int, datetime]] = (),
) -> list[CameraMark | None]:
    """One person's mark for each of their lessons. Both sequences are in order of time.

    `missed` has the keys of lessons that staff say they were not at, and so cannot have stayed on from.
    """
    marks, attended = [], list[Lesson]()
    for lesson in lessons:
        if lesson.places == (ANY_DOOR,):
            mark = _daily_mark(lesson, crossings, settings)
        else:
            mark = _room_mark(lesson, crossings, settings, any(_follows(lesson, each) for each in attended))
        if mark and mark.mark != "held" and lesson.key not in missed:
            attended.append(lesson)
        marks.append(mark)
    return marks
