"""Brings the lessons on record into line with a timetable, without losing marks."""

import difflib
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import lru_cache

from fanlight.attendance import membership
from fanlight.attendance.membership import in_short
from fanlight.attendance.places import Places
from fanlight.attendance.timetable import ClassTimetable, PlannedLesson, Term, Timetable, days_between
from fanlight.core.clock import DAY, local_time
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.core.text import name_key
from fanlight.store import audit, classes, lessons, marks, marks_due
from fanlight.store.classes import SchoolClass
from fanlight.store.database import Store
from fanlight.store.lessons import ANY_DOOR, Lesson

DAILY_CLASS = "Daily register"
# Ways to tell that a lesson in the file is one on record, the surest first: the same start, day, or week.
SAME: tuple[Callable[[Lesson], Hashable], ...] = (
    lambda lesson: lesson.start,
    lambda lesson: lesson.start.date(),
    lambda lesson: lesson.start.isocalendar()[:2],
)


@dataclass
class ClassChanges:
    """How one class's lessons differ from the file's. Those that are `kept` differ too, but have marks."""

    of: SchoolClass
    teachers: set[str]
    added: list[Lesson] = field(default_factory=list)
    changed: list[tuple[Lesson, Lesson]] = field(default_factory=list)
    removed: list[Lesson] = field(default_factory=list)
    kept: list[Lesson] = field(default_factory=list)
    unchanged: int = 0

    def counts(self) -> dict[str, int]:
        counts = {name: len(getattr(self, name)) for name in ("added", "changed", "removed", "kept")}
        return counts | {"unchanged": self.unchanged}


@dataclass
class TimetableChanges:
    """What an import does, or would do."""

    classes: list[ClassChanges]
    unknown_classes: list[str]
    unknown_places: list[str]
    notes: list[str]

    def sentences(self) -> list[str]:
        names = ("added", "changed", "removed", "unchanged")
        counts = {name: sum(each.counts()[name] for each in self.classes) for name in names}
        return [f"Lessons: {', '.join(f'{count:,} {name}' for name, count in counts.items())}.", *self.notes]


@lru_cache(maxsize=4096)
def _short(series: str) -> str:
    return series and hashlib.sha256(series.encode(errors="replace")).hexdigest()[:12]


def _pair(held: list[Lesson], new: list[Lesson]) -> list[tuple[Lesson, Lesson]]:
    """Take out of both lists the lessons that stand for each other."""
    pairs = []
    for same in SAME:
        free = defaultdict[Hashable, list[Lesson]](list)
        for lesson in new:
            free[same(lesson)].append(lesson)
        found = [(lesson, free[same(lesson)].pop(0)) for lesson in held if free[same(lesson)]]
        paired = {lesson.start for lesson, _ in found}
        held[:] = [lesson for lesson in held if lesson.start not in paired]
        new[:] = [lesson for left in free.values() for lesson in left]
        pairs += found
    return pairs


def _compare(store: Store, of: SchoolClass, given: ClassTimetable, new: list[Lesson], frozen: datetime) -> ClassChanges:
    """Marked lessons from before `frozen` stay as they took place, even if the file now has another room or time."""
    series, starts = {lesson.series for lesson in new} - {""}, {lesson.start for lesson in new}
    held = [
        lesson
        for lesson in lessons.find(store, lessons.Filter(classes=[of.id]))
        if lesson.start in starts
        or lesson.series in series
        or any(first <= lesson.start.date() <= last for first, last in given.spans)
    ]
    changes, pairs = ClassChanges(of, given.teachers), _pair(held, new)
    differing = [(old, lesson) for old, lesson in pairs if old != lesson]
    marked = marks.marked_lessons(store, of.id) if held or differing else {}
    changes.added, changes.unchanged = new, len(pairs) - len(differing)
    for old, lesson in differing:
        if old.start in marked and old.start < frozen and replace(old, series=lesson.series) != lesson:
            changes.kept.append(old)
        else:
            changes.changed.append((old, lesson))
    for old in held:
        (changes.kept if old.start in marked else changes.removed).append(old)
    return changes


def _with_hints(unknown: Collection[str], known: dict[str, str]) -> str:
    named = sorted(unknown)
    for index, name in enumerate(named[:20]):
        if likely := difflib.get_close_matches(name_key(name), known, n=1, cutoff=0.75):
            named[index] = f"{name} (did you mean {known[likely[0]]}?)"
    return in_short(named)


def compare(store: Store, settings: Settings, timetable: Timetable, rewrite_past: bool = False) -> TimetableChanges:
    """What importing a timetable would do. It speaks only for the classes and the days that it covers."""
    now, known = store.clock.now(), classes.by_name(classes.find_all(store))
    places = Places(store, settings).names(now)
    only_place = tuple(places.values()) if len(places) == 1 else ()
    frozen = datetime.min if rewrite_past else datetime.combine(local_time(now), time())
    result, named, placeless = TimetableChanges([], [], [], list(timetable.notes)), set[str](), set[str]()
    merged = Timetable()  # a file may give a class by its name and by its code
    for key, given in timetable.classes.items():
        if key not in known:
            result.unknown_classes.append(given.name)
            continue
        for span in given.spans:
            merged.cover(known[key].name, *span, given.teachers)
        for planned in given.lessons.values():
            merged.add(replace(planned, class_name=known[key].name, places=planned.places or only_place))
    for key, given in merged.classes.items():
        new = []
        for planned in sorted(given.lessons.values(), key=lambda planned: planned.start):
            at = tuple(ANY_DOOR if name_key(place) == ANY_DOOR else place for place in planned.places)
            new.append(Lesson(known[key].id, planned.start, planned.end, at, _short(planned.series)))
            named.update(at)
            placeless.update([] if at else [given.name])
        result.classes.append(_compare(store, known[key], given, new, frozen))
    result.unknown_places = sorted(place for place in named if name_key(place) not in places and place != ANY_DOOR)
    kept = [f"{each.of.name} {lesson.start:%Y-%m-%d %H:%M}" for each in result.classes for lesson in each.kept]
    class_names = {key: each.name for key, each in known.items()}
    for words, names in (
        ("Unknown classes, whose lessons are left out", _with_hints(result.unknown_classes, class_names)),
        ("Unknown places, where only staff can mark until a door is there", _with_hints(result.unknown_places, places)),
        ("Classes with lessons that have no place, which only staff can mark", in_short(sorted(placeless))),
        ("Lessons that the file changes or drops, but that stay as they are because they have marks", in_short(kept)),
    ):
        result.notes += [f"{words}: {names}."] if names else []
    return result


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
