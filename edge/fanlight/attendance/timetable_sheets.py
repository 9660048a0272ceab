"""Reads a timetable from a spreadsheet: a row for each weekly or single lesson."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from fanlight.attendance import cells
from fanlight.attendance.timetable import PlannedLesson, Term, Timetable, days_between
from fanlight.core.columns import checked, read_columns
from fanlight.core.errors import SheetError
from fanlight.core.text import items_in, tidy

HEADINGS = {
    "class": r"class(es|name)?",
    "class code": r"class(code|id)",
    "group": r"(tutor|teaching)?group",
    "course": r"(course|module)(name)?",
    "course code": r"(course|module)code",
    "subject": r"subject|lesson",
    "place": r"places?|(class)?rooms?(name|number|no)?|location|venue",
    "weekday": r"(week)?days?|dayof(the)?week|(week)?dayordate",
    "date": r"(lesson)?date",
    "start time": r"start(ing)?time|timefrom|fromtime",
    "end time": r"(end(ing)?|finish)time|timeto|totime",
    "start": r"starts?|begins?",
    "end": r"ends?|finish(es)?",
    "from": r"from",
    "to": r"to|until",
    "times": r"times?",
    "minutes": r"(duration|length)?(min(ute)?s)|duration|length",
    "first day": r"term(starts?|from|begins?)(date)?|start(date|ofterm)|first(day|date)|fromdate|(date|valid)from",
    "last day": r"term(ends?|to|until)(date)?|end(date|ofterm)|last(day|date)|todate|(date|valid)(to|until)",
    "term dates": r"termdates",
    "weeks": r"(teaching)?weeks?",
    "except": r"except(ions?|dates?)?|holidays?|exclu(de|ded)(dates?)?|noton|halfterm",
    "teacher": r"(teacher|tutor|lecturer|instructor|staff)s?(email|account)?",
}
CLASS_FIELDS = (
    "class",
    "class code",
    "group",
    "course",
    "course code",
    "subject",
)  # the first that the sheet has names the class
DAY_RANGE = r"\s+(?:to|[-–—])\s+|\.\.|[–—]"  # a bare hyphen may be part of a date


def _is_header(fields: Set[str]) -> bool:
    return bool(fields & {*CLASS_FIELDS} and fields & {"start time", "start", "from", "times"})


@dataclass
class _Row:
    """A row's cells, sorted by what they turn out to hold."""

    number: int
    cell: dict[str, str]
    start: str = ""
    end: str = ""
    day: str = ""
    weekdays: set[int] | None = None
    term: tuple[str, str] = ("", "")
    holidays: list[list[str]] = field(default_factory=list)  # each a day, or a first and a last

    def __post_init__(self) -> None:
        # Where there is a "Start time" too, a "Start" or "From" is the term's.
        starts = [self.text(name) for name in ("start time", "start", "times", "from") if name in self.cell]
        ends = [self.text(name) for name in ("end time", "end", "to") if name in self.cell]
        self.day, self.start = cells.split_day(starts[0]) if not self._is_range(starts[0]) else ("", starts[0])
        if self._is_range(self.start):
            self.start, self.end = re.split(cells.DASH, self.start)
        elif ends:
            self.end = cells.split_day(ends.pop(0))[1]
        first, last = [*re.split(DAY_RANGE, self.text("term dates")), ""][:2]
        self.term = (
            self.text("first day") or first or (starts[1:] or [""])[0],
            self.text("last day") or last or (ends or [""])[0],
        )
        for text in filter(None, (self.text("weekday"), self.text("date"))):
            if (weekdays := cells.read_weekdays(text)) is None:
                self.day = text
            else:
                self.weekdays = weekdays
        holidays = items_in(self.cell["except"]) if self.text("except") else []
        self.holidays = [re.split(DAY_RANGE, holiday) for holiday in holidays]

    @staticmethod
    def _is_range(text: str) -> bool:
        return len(parts := re.split(cells.DASH, text)) == 2 and all(map(cells.CLOCK.fullmatch, parts))

    def text(self, name: str) -> str:
        return "" if cells.is_blank(text := tidy(self.cell.get(name, ""))) else text

    def names(self, name: str, what: str, commas: bool = False) -> tuple[str, ...]:
        found = items_in(self.cell[name], commas) if self.text(name) else []
        return tuple(checked(self.number, what, each) for each in found)

    def date_texts(self) -> Iterator[str]:
        return filter(None, (self.day, *self.term, *(text for holiday in self.holidays for text in holiday)))

    def span(self) -> tuple[time, timedelta]:
        """When the lesson starts, and how long it lasts."""
        if not self.start:
            raise SheetError("it has no start time")
        start = cells.read_time(self.start)
        if not self.end:
            if not (minutes := re.fullmatch(r"(\d{2,3}) ?(m|mins?|minutes)?", self.text("minutes"))):
                raise SheetError("it has no end time, nor a length in minutes")
            return start, timedelta(minutes=int(minutes[1]))
        end = cells.read_time(self.end)
        if end <= start and not (start.hour >= 18 and end.hour < 6):  # an evening's lesson may pass midnight
            raise SheetError(f"it ends at {end:%H:%M}, which is not after its start at {start:%H:%M}")
        return start, (datetime.combine(date.min, end) - datetime.combine(date.min, start)) % timedelta(days=1)

    def days(self, dates: dict[str, date], term: Term) -> tuple[list[date], date, date]:
        """The days of its lessons; then the first and the last day that the row speaks for."""
        if day := dates.get(self.day):
            if self.weekdays and day.weekday() not in self.weekdays:
                raise SheetError(f"{day} is a {day:%A}, not {self.text('weekday')}")
            return [day], day, day
        first, last = dates.get(self.term[0], term.first), dates.get(self.term[1], term.last)
        if not self.weekdays and first and first == last:
            return [first], first, first
        if not self.weekdays:
            raise SheetError("it has neither a weekday nor a date")
        if not first or not last:
            raise SheetError(
                "it is weekly, but the term's first and last day are not given: add Term start and Term end"
            )
        weeks = cells.read_weeks(self.text("weeks")) if self.text("weeks").lower() not in ("", "all") else None
        days = [
            day
            for day in days_between(first, last)
            if day.weekday() in self.weekdays
            and (weeks is None or ((day - first).days + first.weekday()) // 7 + 1 in weeks)
            and not any(dates[holiday[0]] <= day <= dates[holiday[-1]] for holiday in self.holidays)
        ]
        return days, first, last


def _add(timetable: Timetable, row: _Row, class_field: str, dates: dict[str, date], term: Term) -> None:
    if not (classes := row.names(class_field, "class")):
        raise SheetError(f"row {row.number}: the class is empty")
    places, teachers = row.names("place", "place"), row.names("teacher", "teacher", commas="@" in row.text("teacher"))
    try:
        (start, length), (days, first, last) = row.span(), row.days(dates, term)
    except SheetError as error:
        raise SheetError(f"row {row.number}: {error}") from error
    for name in classes:
        timetable.cover(name, first, last, teachers)
        for begins in (datetime.combine(day, start) for day in days):
            timetable.add(PlannedLesson(name, begins, begins + length, places, "" if row.day else str(first)))


def read_sheet(content: bytes, term: Term) -> Timetable:
    """The timetable in a spreadsheet. `term` stands in for the term dates that a row lacks."""
    table = read_columns(content, HEADINGS, _is_header, "a class and a start column")
    class_field = next(name for name in CLASS_FIELDS if name in table.fields)
    rows = [_Row(number, cell) for number, cell in table.rows.items()]
    dates = cells.dates_in((row.number, text) for row in rows for text in row.date_texts())
    timetable = Timetable()
    if table.unused_columns:
        timetable.notes.append(f"Columns not used: {', '.join(table.unused_columns)}.")
    for row in rows:
        _add(timetable, row, class_field, dates, term)
    return timetable
