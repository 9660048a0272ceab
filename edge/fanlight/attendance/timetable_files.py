"""Reads a timetable, whichever kind of file holds it."""

from datetime import date
from pathlib import Path

from fanlight.attendance.timetable import Term, Timetable, days_between
from fanlight.attendance.timetable_sheets import read_sheet
from fanlight.core.errors import SheetError
from fanlight.core.sheets import content_of, text_of


def read_timetable(source: Path | bytes, name: str, term: Term, today: date) -> Timetable:
    """The timetable in a spreadsheet or an iCalendar file, which messages call `name`."""
    try:
        if term.first and term.last:
            days_between(term.first, term.last)
        content = content_of(source)
        if b"BEGIN:VCALENDAR" in content[:200].replace(b"\0", b"").upper():
            from fanlight.attendance.timetable_calendars import read_calendar

            timetable = read_calendar(text_of(content), term, today)
        else:
            timetable = read_sheet(content, term)
        if not timetable.classes:
            raise SheetError("it has no lessons, or none within the term or two years of today")
    except SheetError as error:
        raise SheetError(f"Cannot use the timetable {name}: {error}") from error
    return timetable
