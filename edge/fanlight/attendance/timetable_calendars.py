"""Reads a timetable from an iCalendar file: an event's title is its class, and its location is its place."""

import math
import re
import warnings
from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import Any

import icalendar
import recurring_ical_events

from fanlight.attendance.timetable import MAX_TERM_DAYS, PlannedLesson, Term, Timetable, check_size
from fanlight.core.clock import MAX_YEAR, MIN_YEAR
from fanlight.core.errors import SheetError
from fanlight.core.text import fault_in, items_in, name_key, tidy

OPEN_ENDED = timedelta(days=365)  # how far from today a repeat without an end is followed
FREQUENCIES = {"DAILY", "WEEKLY", "MONTHLY", "YEARLY"}
MAX_LENGTH = timedelta(days=1)


def _local(moment: datetime) -> datetime:
    """A time on the site's clock, to the minute. One without a zone is on it already."""
    return (moment.astimezone() if moment.tzinfo else moment).replace(tzinfo=None, second=0, microsecond=0)


def _several(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _title(event: Any) -> str:
    return tidy(str(event.get("SUMMARY", "")))


def _times_a_day(rule: Any) -> int:
    return math.prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))


def _check(event: Any) -> None:
    """Refuse what the libraries would pass over, or take too long to unfold."""
    what = f"the event {_title(event)[:60]!r}"
    for name, fault in event.errors:
        raise SheetError(f"{what} has a {name or 'line'} that cannot be read ({fault[:100]})")
    if "DTSTART" not in event or not MIN_YEAR <= event["DTSTART"].dt.year <= MAX_YEAR:
        raise SheetError(f"{what} has no start that can be used")
    start = event["DTSTART"]
    if isinstance(start.dt, datetime) and "TZID" in start.params and not start.dt.tzinfo:
        raise SheetError(f"{what} is in the time zone {start.params['TZID']!r}, which is not known")
    for rule in _several(event, "RRULE"):
        if not {*rule.get("FREQ", [""])} <= FREQUENCIES or _times_a_day(rule) > 24 or rule.get("INTERVAL", [1])[0] < 1:
            raise SheetError(f"{what} repeats too often to be a lesson")


def _keep_local_time(events: list[Any]) -> None:
    """Put a series that is written in UTC on the site's clock, so that its 09:00 stays 09:00 when the clocks change."""
    firsts = [event["DTSTART"].dt for event in events if "RRULE" in event]
    if not firsts or not isinstance(firsts[0], datetime) or str(firsts[0].tzinfo) != "UTC":
        return
    first, shift = firsts[0], firsts[0].astimezone().utcoffset() or timedelta()

    def repeat(moment: Any) -> Any:
        """The repeat that an exception means, whether or not its writer allowed for the change of the clocks."""
        if not isinstance(moment, datetime) or not moment.tzinfo:
            return moment
        in_utc = moment.astimezone(first.tzinfo)
        return in_utc.replace(tzinfo=None) + shift if in_utc.time() == first.time() else _local(moment)

    for event in events:
        for name, convert in (("DTSTART", _local), ("DTEND", _local), ("RECURRENCE-ID", repeat)):
            if name in event and isinstance(event[name].dt, datetime):
                event[name].dt = convert(event[name].dt)
        for each in (each for listed in _several(event, "EXDATE") for each in listed.dts):
            each.dt = repeat(each.dt)
        for rule in (rule for rule in _several(event, "RRULE") if "UNTIL" in rule):
            rule["UNTIL"] = [repeat(rule["UNTIL"][0])]


def _tidied(text: str) -> str:
    """The calendar with uniform line ends, and without the spaces that an editor leaves after a whole line."""
    unfolded = re.sub(r"(\r\n?|\n)[ \t]", "", text)
    return "\r\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", unfolded))


def _repeats_at_most(event: Any, last: date) -> float:
    """A rough limit on how often an event repeats, found without unfolding its rule."""
    total, first = 0.0, event["DTSTART"].dt.toordinal()
    for rule in _several(event, "RRULE"):
        end = min([last.toordinal(), *(until.toordinal() for until in rule.get("UNTIL", []))])
        in_a_week = 7 if rule["FREQ"] == ["DAILY"] else len(rule.get("BYDAY", [0]))
        total += min([max(end - first, 0) / 7 * in_a_week * _times_a_day(rule), *rule.get("COUNT", [])])
    return total


def _occurrences(text: str, term: Term, today: date, notes: list[str]) -> list[Any]:
    calendar = icalendar.Calendar.from_ical(_tidied(text))
    series = defaultdict[str, list[Any]](list)
    for event in (events := calendar.walk("VEVENT")):
        _check(event)
        series[str(event.get("UID", id(event)))].append(event)
    if "X-WR-TIMEZONE" not in calendar:  # with it, the library does the same
        for each in series.values():
            _keep_local_time(each)
    first = term.first or today - timedelta(days=MAX_TERM_DAYS)
    last = term.last or today + timedelta(days=MAX_TERM_DAYS)
    rules = [rule for event in events for rule in _several(event, "RRULE")]
    if not term.last and any("UNTIL" not in rule and "COUNT" not in rule for rule in rules):
        last = today + OPEN_ENDED
        notes.append(f"Some events repeat without end, so lessons are taken up to {last}.")
    check_size(sum(_repeats_at_most(event, last) for event in events))
    return recurring_ical_events.of(calendar).between(first, last + timedelta(days=1))


def _lesson(event: Any) -> PlannedLesson | None:
    """An event as a lesson. None if it has no title or length, or lasts all day."""
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    if not isinstance(start, datetime) or not isinstance(end, datetime) or fault_in(_title(event)):
        return None
    places = tuple(place for place in items_in(str(event.get("LOCATION", "")), commas=False) if not fault_in(place))
    lesson = PlannedLesson(_title(event), _local(start), _local(end), places, str(event.get("UID", "")))
    return lesson if timedelta() < lesson.end - lesson.start < MAX_LENGTH else None


def read_calendar(text: str, term: Term, today: date) -> Timetable:
    """A calendar's lessons within `term`, with its repeats, exceptions and moved lessons."""
    timetable, passed_over = Timetable(), set[str]()
    try:
        with warnings.catch_warnings(action="ignore"):
            events = _occurrences(text, term, today, timetable.notes)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise SheetError(f"it is not valid iCalendar, or is cut short ({tidy(str(error))[:100]})") from error
    days = defaultdict[str, list[date]](list)
    for event in events:
        if not (lesson := _lesson(event)):
            passed_over.add(_title(event)[:60] or "(no title)")
            continue
        organiser = tidy(str(event.get("ORGANIZER", ""))).lower().removeprefix("mailto:")
        day = lesson.start.date()
        timetable.cover(lesson.class_name, day, day, [] if fault_in(organiser) else [organiser])
        days[name_key(lesson.class_name)].append(day)
        if str(event.get("STATUS", "")).upper() != "CANCELLED":
            timetable.add(lesson)
    for key, found in days.items():
        timetable.classes[key].spans = {(min(found), max(found))}
    if passed_over:
        names = ", ".join(sorted(passed_over)[:10])
        timetable.notes.append(f"Events that last all day, or have no title or length, are not lessons: {names}.")
    return timetable
