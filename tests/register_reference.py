"""The rule of docs/registers.md, written as plainly as can be, and with nothing from the product."""

from datetime import timedelta
from typing import NamedTuple

EARLY, LATE, BREAK = timedelta(minutes=15), timedelta(minutes=5), timedelta(minutes=20)


class Period(NamedTuple):
    """A lesson. Its times have a zone."""

    name: str
    place: str
    start: object
    end: object


class Walk(NamedTuple):
    """Someone who was named at a door, and whose hit the hub has and has not withdrawn."""

    time: object
    place: str
    direction: str
    held: bool


def by_camera(lesson, walks, timetable, by_staff):
    """For one person: `walks`, `timetable` and `by_staff` are theirs."""
    sure = [walk for walk in walks if not walk.held]
    ins = [walk.time for walk in sure if (walk.place, walk.direction) == (lesson.place, "in")]
    outs = [walk.time for walk in sure if (walk.place, walk.direction) != (lesson.place, "in")]
    came = [
        time
        for time in ins
        if lesson.start - EARLY <= time < lesson.end and not any(time < out < lesson.start for out in outs)
    ]
    if any(time <= lesson.start + LATE for time in came):
        return "present"
    had_lesson_there = any(
        other.place == lesson.place
        and other.start < lesson.start <= other.end + BREAK
        and by_camera(other, walks, timetable, by_staff)
        and by_staff.get(other) not in ("absent", "excused")
        for other in timetable
    )
    still_in = any(
        time < lesson.start - EARLY and not any(time < out <= lesson.start + LATE for out in outs) for time in ins
    )
    if had_lesson_there and still_in:
        return "present"
    return "late" if came else None


def mark(lesson, walks, timetable, by_staff):
    return by_staff.get(lesson) or by_camera(lesson, walks, timetable, by_staff) or "unmarked"


def reason(lesson, walks, has_face, unsynced, blind):
    """Why someone is unmarked. Of the doors into the place: whether one is behind, and when any was not watching."""
    opens = lesson.start - EARLY
    held = [walk for walk in walks if walk.held and (walk.place, walk.direction) == (lesson.place, "in")]
    if any(opens <= walk.time < lesson.end for walk in held):
        return "held for review"
    if not has_face:
        return "no face on record"
    if unsynced:
        return "the door has not synced yet"
    if any(since < lesson.end and opens < until for since, until in blind):
        return "the door was not watching"
    return "not seen"
