"""The attendance reports. The page, the command, the files and the API all give the same rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice

from fanlight.attendance import figures, onsite, registers
from fanlight.attendance.figures import Tally
from fanlight.attendance.membership import in_short
from fanlight.attendance.places import Places
from fanlight.attendance.report_query import (
    Bars,
    Query,
    Report,
    Row,
    Rows,
    first_lesson,
    numbered,
    place_in,
    place_of,
    so_far,
)
from fanlight.core.clock import local_time
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.core.text import searchable
from fanlight.store import lessons, mark_totals, marks
from fanlight.store.classes import ALWAYS
from fanlight.store.database import Store
from fanlight.store.lessons import Lesson

MARK_COLUMNS = ("class", "start", "end", "place", "person", "name", "mark", "why")
MAX_GRID_LESSONS = 400
CHUNK = 25  # people whose marks are counted at once


def _of_lesson(lesson: Lesson) -> Row:
    return {"class": lesson.class_name, "start": lesson.start, "end": lesson.end, "place": "; ".join(lesson.places)}


def of_register(register: registers.Register) -> Iterator[Row]:
    shared = _of_lesson(register.lesson)
    return (shared | line.as_json() for line in register.lines)


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b}"


def _monday(moment: datetime) -> datetime:
    return datetime.combine(moment - timedelta(days=moment.weekday()), time())


def every_mark(store: Store, settings: Settings, query: Query) -> Report:
    """Each member at each lesson, in flat memory."""
    wanted, (*_, skipped) = so_far(store, query), place_in(query.after, 3)
    first = first_lesson(query.after.rpartition("_")[0])

    def rows() -> Rows:
        for register in registers.of_lessons(store, settings, lessons.find(store, wanted, first), query.person):
            lesson, key = register.lesson, place_of(register.lesson)
            for number, row in islice(enumerate(of_register(register)), skipped if lesson.key == first else 0, None):
                yield f"{key}_{number}", row

    return Report(wanted, MARK_COLUMNS, rows())


def student(store: Store, settings: Settings, query: Query) -> Report:
    """One person's totals, over all and for each class."""
    if not query.person:
        raise RecordError("Say which person the report is of")
    wanted, by_class, by_week = so_far(store, query), defaultdict[str, list[str]](list), dict[str, Counter[str]]()
    names = {lesson.key: lesson.class_name for lesson in lessons.find(store, wanted)}
    for seat in marks.seats(store, wanted, [query.person]):
        by_class[names.get(seat.lesson_key, "")].append(seat.mark or "unmarked")
        by_week.setdefault(_day(_monday(seat.start)), Counter())[seat.mark or "unmarked"] += 1
    groups = [("All classes", [mark for found in by_class.values() for mark in found]), *sorted(by_class.items())]
    rows: list[Row] = [{"class": name, **Tally.of(found).as_json()} for name, found in groups if found]
    (first,) = place_in(query.after, 1)
    return Report(wanted, ("class", *Tally.COLUMNS), numbered(rows[first:], first), lambda: by_week, [figures.MEANING])


def class_week(store: Store, settings: Settings, query: Query) -> Report:
    """One class's members, with a column for each lesson. Unless both ends are given, it covers the week of one."""
    if len(query.classes or ()) != 1:
        raise RecordError("Say which one class the report is of")
    if not (query.since and query.before):
        monday = _monday(query.since or (query.before or local_time(store.clock.now())) - timedelta(seconds=1))
        query = replace(query, since=monday, before=monday + timedelta(days=7))
    wanted = so_far(store, query)
    held = list(islice(lessons.find(store, wanted), MAX_GRID_LESSONS + 1))
    if len(held) > MAX_GRID_LESSONS:
        raise RecordError(f"That is more than {MAX_GRID_LESSONS} lessons; ask for fewer days, or for every mark")
    titles = {lesson.start: f"{lesson.start:%a %Y-%m-%d %H:%M}" for lesson in held}
    grid, bars = defaultdict[tuple[str, str], dict[str, str]](dict), dict[str, Counter[str]]()
    for seat in (seat for seat in marks.seats(store, wanted) if seat.start in titles):
        grid[seat.person, seat.name][titles[seat.start]] = seat.mark or "unmarked"
        bars.setdefault(f"{_day(seat.start)} {seat.start:%H:%M}", Counter())[seat.mark or "unmarked"] += 1
    (first,) = place_in(query.after, 1)
    rows: Iterable[Row] = (
        {"person": person, "name": name, **dict.fromkeys(titles.values()), **own, **Tally.of(own.values()).as_json()}
        for (person, name), own in sorted(grid.items(), key=lambda item: searchable(item[0][1]))[first:]
    )
    columns = ("person", "name", *titles.values(), *Tally.COLUMNS)
    return Report(wanted, columns, numbered(rows, first), lambda: bars, [figures.MEANING])


def below(store: Store, settings: Settings, query: Query) -> Report:
    """The report of those whose percentage is under the one chosen, the lowest first."""
    wanted, (first,) = so_far(store, query), place_in(query.after, 1)
    scored = (
        (figures.percent(each.lessons, each.absent, each.excused), each) for each in mark_totals.absences(store, wanted)
    )
    found = sorted((pair for pair in scored if pair[0] < query.percent), key=lambda pair: (pair[0], pair[1].person))

    def rows() -> Iterator[Row]:
        for start in range(first, len(found), CHUNK):
            some = [each for _, each in found[start : start + CHUNK]]
            counts = mark_totals.attended(store, wanted, [each.uid for each in some])
            for each in some:
                present, late = (counts.get((each.uid, mark), 0) for mark in ("present", "late"))
                marked = present, late, each.absent, each.excused
                yield {
                    "person": each.person,
                    "name": each.name,
                    **Tally(*marked, unmarked=each.lessons - sum(marked)).as_json(),
                }

    bands = Counter(int(percent // 10) * 10 for percent, _ in found)
    bars = {f"{band}%": {"students": bands[band]} for band in range(0, max(bands, default=-1) + 1, 10)}
    columns, headline = ("person", "name", *Tally.COLUMNS), f"{len(found):,} below {query.percent:g}%."
    return Report(wanted, columns, numbered(rows(), first), lambda: bars, [figures.MEANING], headline)


def unseen(store: Store, settings: Settings, query: Query) -> Report:
    """The report of those whom neither a door nor staff have seen for some days, the longest first."""
    now, (first,) = local_time(store.clock.now()), place_in(query.after, 1)
    wanted = so_far(store, Query(classes=query.classes), now - timedelta(days=query.days))
    found = []
    for each in mark_totals.unseen(store, wanted):
        last = max(filter(None, (each.last_hit and local_time(int(each.last_hit)), each.last_lesson)), default=None)
        found.append((last, each.person, each.name))
    found.sort(key=lambda each: (each[0] or ALWAYS, each[1]))
    rows: Iterable[Row] = (
        {"person": person, "name": name, "last_seen": last, "days": last and (now - last).days}
        for last, person, name in found[first:]
    )
    spans = Counter(min((now - last).days, query.days + 14) if last else None for last, _, _ in found)
    labels: dict[int | None, str] = {days: f"{days} days" for days in range(query.days, query.days + 14)}
    labels |= {query.days + 14: "longer", None: "never"}
    bars = {label: {"students": spans[days]} for days, label in labels.items()}
    notes = [
        "Someone whom no camera can name is listed only if staff marked them away from every lesson in that time.",
    ]
    if faults := [each.door or each.place for each in onsite.out_of_touch(store, Places(store, settings))]:
        notes.append(f"They may have passed a door that is out of touch: {in_short(faults)}.")
    columns, headline = ("person", "name", "last_seen", "days"), f"{len(found):,} not seen for {query.days} days."
    return Report(wanted, columns, numbered(rows, first), lambda: bars, notes, headline)


def unfinished(store: Store, settings: Settings, query: Query) -> Report:
    """The lessons that have ended with someone still unmarked, the oldest first."""
    wanted, now = so_far(store, query), local_time(store.clock.now())
    found = lessons.find(store, wanted, first_lesson(query.after), unfinished_at=now)
    rows = ((place_of(each), _of_lesson(each) | {"unmarked": each.unmarked}) for each in found)

    def bars() -> Bars:
        days = lessons.count_by_day(store, wanted, now).items()
        return {_day(day): {"finished": finished, "unfinished": left} for day, (finished, left) in days}

    return Report(wanted, ("class", "start", "end", "place", "unmarked"), rows, bars)


@dataclass(frozen=True)
class Kind:
    """A kind of report: its title, how it is made, and the filters that it takes."""

    title: str
    make: Callable[[Store, Settings, Query], Report]
    filters: tuple[str, ...]


KINDS = {
    "below": Kind("Below a percentage", below, ("percent", "class", "since", "until")),
    "unseen": Kind("Not seen lately", unseen, ("days", "class")),
    "unfinished": Kind("Unfinished registers", unfinished, ("class", "since", "until")),
    "class": Kind("A class’s week", class_week, ("class", "since", "until")),
    "student": Kind("A student’s term", student, ("person", "class", "since", "until")),
    "marks": Kind("Every mark", every_mark, ("person", "class", "since", "until")),
}
