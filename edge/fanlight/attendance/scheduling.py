"""Changes the lessons on record: by an import, for a daily register, or by cancelling some."""

from collections.abc import Sequence
from datetime import datetime, time

from fanlight.attendance import membership
from fanlight.attendance.timetable import PlannedLesson, Term, Timetable, days_between
from fanlight.attendance.timetable_diff import ClassChanges, TimetableChanges, compare
from fanlight.core.clock import DAY
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.store import audit, classes, lessons, marks, marks_due
from fanlight.store.classes import SchoolClass
from fanlight.store.database import Store
from fanlight.store.lessons import ANY_DOOR

DAILY_CLASS = "Daily register"


def _apply(store: Store, changes: ClassChanges) -> None:
    moved = [(old, new) for old, new in changes.changed if old.start != new.start]
    for old, new in moved:
        marks.move(store, old, new.start)
    lessons.delete(store, [*changes.removed, *(old for old, _ in moved)])
    lessons.save(store, saved := [*changes.added, *(new for _, new in changes.changed)])
    if changes.teachers:
        classes.set_teachers(store, changes.of.id, changes.teachers, "timetable")
    if saved:
        first, last = min(lesson.start for lesson in saved), max(lesson.end for lesson in saved)
        lessons.recount(store, lessons.Filter(first, last, [changes.of.id]))
        uids = {member.person for member in classes.members_of(store, [changes.of.id])}
        marks_due.add_for_people(store, uids, first.timestamp() - DAY, last.timestamp())


def import_timetable(
    store: Store, settings: Settings, timetable: Timetable, rewrite_past: bool = False
) -> TimetableChanges:
    """Make the changes that `compare` finds. The camera's marks follow at the next `marking.catch_up`."""
    with store.writing():
        changes = compare(store, settings, timetable, rewrite_past)
        for each in changes.classes:
            _apply(store, each)
        audit.note(store, f"timetable imported. {changes.sentences()[0]}")
    return changes


def keep_daily_register(
    store: Store, settings: Settings, names: Sequence[str], hours: tuple[time, time], days: set[int], term: Term
) -> TimetableChanges:
    """Give classes one lesson a day, for which any door counts. With no names, it is for everyone on record."""
    if hours[1] <= hours[0] or not term.first or not term.last:
        raise RecordError("A daily register needs a first and a last day, and an end that is after its start")
    with store.writing():
        if not names and not classes.find_all(store, [class_id := classes.id_of(DAILY_CLASS)]):
            classes.save(store, SchoolClass(class_id, DAILY_CLASS, "", store.clock.now(), takes_everyone=True))
        membership.add_newcomers(store)
        timetable = Timetable()
        for name in (classes.require(store, name).name for name in names or [DAILY_CLASS]):
            timetable.cover(name, term.first, term.last)
            for day in (day for day in days_between(term.first, term.last) if day.weekday() in days):
                start, end = (datetime.combine(day, hour) for hour in hours)
                timetable.add(PlannedLesson(name, start, end, (ANY_DOOR,), str(term.first)))
        return import_timetable(store, settings, timetable)


def cancel(store: Store, wanted: lessons.Filter, marked_too: bool) -> tuple[int, int]:
    """Delete lessons, as for a holiday. Returns how many went, and how many stayed because staff have marked them."""
    with store.writing():
        found = list(lessons.find(store, wanted))
        marked = {each: marks.marked_lessons(store, each) for each in {lesson.class_id for lesson in found}}
        gone = [lesson for lesson in found if marked_too or not marked[lesson.class_id].get(lesson.start)]
        lessons.delete(store, gone)
        audit.note(store, f"{len(gone)} lessons cancelled")
    return len(gone), len(found) - len(gone)
