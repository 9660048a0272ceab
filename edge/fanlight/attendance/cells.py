"""Reads the times, weekdays and dates in the cells of timetables and class lists, without guessing."""

import re
from collections.abc import Iterable
from datetime import date, time

from fanlight.core.clock import MAX_YEAR, MIN_YEAR
from fanlight.core.dates import read_dates
from fanlight.core.errors import SheetError

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
BLANK = ("", "-", "n/a", "none", "tbc", "tba", "tbd")
DASH = r"\s*(?:[-–—]|\bto\b)\s*"
CLOCK = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d))?(?::\d\d(?:\.\d+)?)?h? ?(?:([ap])\.? ?m\.?)?", re.IGNORECASE)
DAY_AND_CLOCK = re.compile(r"(.{6,}?),?[ T](\d{1,2}:\d\d.*)")
MIN_PLAIN_HOUR = 7  # "2:00" in a timetable more likely means the afternoon


def is_blank(text: str) -> bool:
    return text.lower() in BLANK


def read_time(text: str) -> time:
    """A time of day: 09:00, 9.00, 0900, 2pm, or the share of a day that a spreadsheet shows without its format."""
    if re.fullmatch(r"0[.,](\d|\d{3,}|75)", text):
        return time(*divmod(min(round(float(text.replace(",", ".")) * 1440), 1439), 60))
    if not (found := CLOCK.fullmatch(text)):
        raise SheetError(f"{text!r} is not a time; write it as HH:MM")
    hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or "").lower()
    if minute > 59 or hour > (12 if half else 24) or (hour == 24 and minute):
        raise SheetError(f"{text!r} is not a time; write it as HH:MM")
    if not half and len(found[1]) == 1 and 0 < hour < MIN_PLAIN_HOUR:
        raise SheetError(
            f"{text!r} could be {hour:02}:{minute:02} or {hour + 12}:{minute:02}; write it as one of those"
        )
    return time(hour % 12 + 12 * (half == "p") if half else hour % 24, minute)


def split_day(text: str) -> tuple[str, str]:
    """The date, if there is one, and the time of a cell such as 2027-01-04 09:00."""
    found = DAY_AND_CLOCK.fullmatch(text)
    return (found[1], found[2]) if found else ("", text)


def _weekday(word: str) -> int | None:
    word = word.strip(". ").lower()
    stems = (word, word.removesuffix("s")) if len(word) > 1 else ()
    return next(
        (day for stem in stems for day, name in enumerate(WEEKDAYS) if stem[1:] and name.startswith(stem)), None
    )


def read_weekdays(text: str) -> set[int] | None:
    """The days, from 0 for Monday, in "Mon", "Tue, Thu" or "Mon-Fri". None if the text is something else."""
    days = set[int]()
    for part in re.split(r"(?:[,;/&+|\s]|\band\b)+", re.sub(DASH, "-", text.strip())):
        ends = [_weekday(word) for word in part.split("-")]
        if None in ends or len(ends) > 2:
            return None
        first, last = ends[0] or 0, ends[-1] or 0
        days |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    return days


def read_weeks(text: str) -> set[int]:
    """The numbers in "1-5, 7"."""
    weeks = set[int]()
    for part in re.split(r"[,;\s]+", re.sub(DASH, "-", text)):
        if not (found := re.fullmatch(r"(\d\d?)(?:-(\d\d?))?", part)) or int(found[2] or 99) < int(found[1]):
            raise SheetError(f"{text!r} is not a list of weeks; number them from the term's start, as in 1-5, 7")
        weeks.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return weeks


def dates_in(cells: Iterable[tuple[int, str]]) -> dict[str, date]:
    """The date that each text means, from (row, text). One of them can settle the order of day and month for all."""
    rows: dict[str, int] = {}
    for row, text in cells:
        rows.setdefault(text, row)
    texts = list(rows)
    found = read_dates(dict(enumerate(texts)), row_of=lambda index: rows[texts[index]])
    for index, day in found.items():
        if not MIN_YEAR <= day.year <= MAX_YEAR:
            raise SheetError(f"row {rows[texts[index]]}: {texts[index]!r} is not a date; write it as YYYY-MM-DD")
    return {texts[index]: day for index, day in found.items()}
