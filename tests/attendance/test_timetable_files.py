import io
from datetime import date, datetime, time

import openpyxl
import pytest

from fanlight.attendance.timetable import Term
from fanlight.attendance.timetable_files import read_timetable
from fanlight.core.errors import SheetError

TODAY = date(2027, 3, 1)
HEADER = "Class,Room,Day,Start,End,Term start,Term end\n"
MONDAYS = [f"{day} 09:00-10:00 Room 1" for day in ("03-15", "03-22", "03-29")]  # the clocks change on 28 March


def lessons(content, term=Term()):  # noqa: B008
    timetable = read_timetable(content.encode() if isinstance(content, str) else content, "t", term, TODAY)
    found = sorted(timetable.classes["maths"].lessons.values(), key=lambda lesson: lesson.start)
    return [f"{each.start:%m-%d %H:%M}-{each.end:%H:%M} {'+'.join(each.places)}" for each in found]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "Maths,Room 1,Monday,09:00,10:00,2027-03-15,2027-03-29",
        HEADER + "Maths,Room 1,mon,9am,10 a.m.,13/03/2027,02/04/2027",
        HEADER + "Maths,Room 1,Mondays,900,1000,15 Mar 2027,29 Mar 2027",
        HEADER + "Maths,Room 1,Mo,0.375,0.416666667,2027-03-15 00:00,2027-03-29",
        "Spring\n\nSubject;Location;Weekday;Time;From;To\nMaths;Room 1;Mon;9.00 – 10.00;15.3.2027;29.3.2027\n;;\n",
        "Class,Place,Day,Start time,Minutes,Term dates\nMaths,Room 1,Mon,09:00:00,60,2027-03-15 to 2027-03-29",
        "Class,Place,Date,From,To\n" + "".join(f"Maths,Room 1,3/{day}/2027,9:00,10:00\n" for day in (15, 22, 29)),
        "Class,Place,Start,End\n"
        + "".join(f"Maths,Room 1,2027-03-{d} 09:00,2027-03-{d}T10:00\n" for d in (15, 22, 29)),
        'Class,Room,Day,Start,End,From,To,Weeks\nMaths,Room 1,Mon,09:00,10:00,2027-03-03,2027-06-01,"3-4, 5"',
        "Class,Room,Day,Start,End,From,To,Except\n"
        "Maths,Room 1,Mon,09:00,10:00,2027-03-08,2027-04-16,2027-03-08; 2027-04-01 to 2027-04-14",
    ],
)
def test_each_way_of_writing_a_timetable_gives_the_same_lessons(content):
    assert lessons(content) == MONDAYS


def test_a_workbook_s_own_times_and_dates_are_read():
    book = openpyxl.Workbook()
    book.active.append(HEADER.strip().split(","))
    book.active.append(["Maths", "Room 1", "Mon", time(9), time(10), date(2027, 3, 15), datetime(2027, 3, 29)])
    book.save(file := io.BytesIO())
    assert lessons(file.getvalue()) == MONDAYS


def test_the_term_may_be_given_apart_and_a_class_may_meet_in_two_rooms_on_several_days():
    content = "Class,Room,Day,Start,End\nMaths,A,Mon-Tue & Fri,2pm,3pm\nMATHS,B,Fri,14:00,15:00\n"
    found = lessons(content, Term(date(2027, 3, 15), date(2027, 3, 21)))
    assert found == ["03-15 14:00-15:00 A", "03-16 14:00-15:00 A", "03-19 14:00-15:00 A+B"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Maths,A,Mon,2:00,3:00,2027-03-15,2027-03-29", "row 2: '2:00' could be 02:00 or 14:00"),
        ("Maths,A,Mon,9.3,10.3,2027-03-15,2027-03-29", "'9.3' is not a time"),
        ("Maths,A,Mon,10:00,09:00,2027-03-15,2027-03-29", "not after its start"),
        ("Maths,A,Mon,09:00,,2027-03-15,2027-03-29", "no end time"),
        ("Maths,A,Mon,09:00,10:00,01/03/2027,02/04/2027", "row 2: '01/03/2027' could be"),
        ("Maths,A,Mon,09:00,10:00,,", "first and last day are not given"),
        ("Maths,A,Mon,09:00,10:00,2027-03-15,2072-03-29", "longer than two years"),
        ("Maths,A,Mon,09:00,10:00,2027-03-15,2027-03-01", "before it starts"),
        ("Maths,A,Funday,09:00,10:00,2027-03-15,2027-03-29", "row 2: 'Funday' is not a date"),
        (",A,Mon,09:00,10:00,2027-03-15,2027-03-29", "row 2: the class is empty"),
        ("", "no lessons"),
    ],
)
def test_a_row_that_is_wrong_or_ambiguous_is_named(row, cause):
    with pytest.raises(SheetError, match=cause):
        lessons(HEADER + row)


def calendar(*events):
    parts = "".join(f"BEGIN:VEVENT\nUID:1\nSUMMARY:Maths\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{parts}END:VCALENDAR\n".replace("\n", "\r\n")


@pytest.mark.parametrize(
    "start",
    [
        ";TZID=Europe/London:20270315T090000",
        ";TZID=GMT Standard Time:20270315T090000",
        ";TZID=Europe/Paris:20270315T100000",
        ":20270315T090000",
        ":20270315T090000Z",
    ],
)
def test_a_repeat_keeps_its_local_time_when_the_clocks_change(start):
    assert lessons(calendar(f"DTSTART{start}\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=3\nLOCATION:Room 1")) == MONDAYS


@pytest.mark.parametrize(
    ("zone", "summer"),
    [(";TZID=Europe/London:{}", "090000"), (":{}Z", "090000"), (":{}Z", "080000")],
)
def test_exceptions_and_moved_and_cancelled_lessons(zone, summer):
    def at(name, moment):
        return name + zone.format(f"2027{moment}")

    rule = f"RRULE:FREQ=WEEKLY;UNTIL=20270419T{summer}Z"
    found = lessons(
        calendar(
            f"{at('DTSTART', '0315T090000')}\nDURATION:PT1H\n{rule}\n{at('EXDATE', f'0329T{summer}')}\nLOCATION:A",
            f"{at('RECURRENCE-ID', '0322T090000')}\n{at('DTSTART', '0323T140000')}\nDURATION:PT2H\nLOCATION:B",
            f"{at('RECURRENCE-ID', f'0405T{summer}')}\n{at('DTSTART', '0405T090000')}\nDURATION:PT1H\nSTATUS:CANCELLED",
        )
    )
    assert found == ["03-15 09:00-10:00 A", "03-23 14:00-16:00 B", "04-12 09:00-10:00 A", "04-19 09:00-10:00 A"]


@pytest.mark.parametrize("line_end", ["\n", "\r", "  \r\n"])
def test_a_calendar_s_line_ends_do_not_matter(line_end):
    content = calendar("DTSTART:20270315T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=3\nLOCATION:Room 1")
    assert lessons(content.replace("\r\n", line_end).replace("Room 1", "Room \r\n 1")) == MONDAYS


def test_a_repeat_without_end_stops_after_a_year_or_with_the_term():
    endless = calendar("DTSTART:20270315T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY\nLOCATION:Room 1")
    assert len(lessons(endless)) == 51
    assert lessons(endless, Term(last=date(2027, 3, 29))) == MONDAYS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (calendar("DTSTART:20270315T090000\nDURATION:PT1H\nRRULE:FREQ=SECONDLY"), "too often"),
        (calendar("DTSTART;TZID=Mars/Olympus:20270315T090000\nDURATION:PT1H"), "Mars/Olympus"),
        (calendar("DTSTART:20270315T090000\nDURATION:PT1H\nEXDATE:soon"), "EXDATE"),
        (calendar("DTSTART:20270315T090000\nDURATION:PT1H")[:-30], "cut short"),
        (calendar(*["DTSTART:19800315T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY"] * 60), "more than 1,000,000"),
        (calendar("DTSTART;VALUE=DATE:20270315"), "no lessons"),
    ],
)
def test_a_calendar_that_cannot_be_trusted_is_refused(content, cause):
    with pytest.raises(SheetError, match=cause):
        lessons(content)
