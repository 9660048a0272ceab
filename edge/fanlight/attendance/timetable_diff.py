"""Compares a timetable with the lessons on record, and finds the changes that lose no marks."""

import difflib
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache

from fanlight.attendance.membership import in_short
from fanlight.attendance.places import Places
from fanlight.attendance.timetable import ClassTimetable, Timetable
from fanlight.core.clock import local_time
from fanlight.core.settings import Settings
from fanlight.core.text import name_key
from fanlight.store import classes, lessons, marks
from fanlight.store.classes import SchoolClass
from fanlight.store.database import Store
from fanlight.store.lessons import ANY_DOOR, Lesson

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


def _spoken_for(store: Store, of: SchoolClass, given: ClassTimetable, new: list[Lesson]) -> list[Lesson]:
    """The lessons on record that the file replaces: on its days, of its series, or single ones amid its single ones."""
    series, starts = {lesson.series for lesson in new} - {""}, {lesson.start for lesson in new}
    single = [lesson.start for lesson in new if not lesson.series] or [datetime.min]
    first, last = min(single), max(single)
    return [
        lesson
        for lesson in lessons.find(store, lessons.Filter(classes=[of.id]))
        if lesson.start in starts
        or (lesson.series in series if lesson.series else first <= lesson.start <= last)
        or any(span[0] <= lesson.start.date() <= span[1] for span in given.spans)
    ]


def _compare(
    store: Store, of: SchoolClass, given: ClassTimetable, new: list[Lesson], rewrite_past: bool
) -> ClassChanges:
    """Find one class's changes.

    A marked lesson of an earlier day stays as it took place, even if the file now has another room or time.
    """
    held, now = _spoken_for(store, of, given, new), local_time(store.clock.now())
    changes, pairs = ClassChanges(of, given.teachers), _pair(held, new)
    differing = [(old, lesson) for old, lesson in pairs if old != lesson]
    marked = marks.marked_lessons(store, of.id) if held or differing else {}
    changes.added, changes.unchanged = new, len(pairs) - len(differing)
    for old, lesson in differing:
        took_place = old.start in marked and old.start <= now and replace(old, series=lesson.series) != lesson
        if took_place and old.start.date() < lesson.start.date() and now < lesson.start:  # so it is another lesson
            changes.kept.append(old)
            changes.added.append(lesson)
        elif took_place and old.start.date() < now.date() and not rewrite_past:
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
        result.classes.append(_compare(store, known[key], given, new, rewrite_past))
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
    if result.unknown_places:
        result.notes.append(f"Doors are at: {in_short(sorted(places.values()))}. A door's setting `place` says where.")
    return result
