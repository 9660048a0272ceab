from datetime import datetime
from functools import partial

import pytest

from college import HEADER
from fanlight.attendance import report_files, reports
from fanlight.attendance.upkeep import bring_up_to_date
from fanlight.core.errors import RecordError
from fanlight.store import lessons, people
from postgres import on_both_databases


def report(college, kind, **filters):
    bring_up_to_date(college.store, college.settings)
    given = {name.rstrip("_"): [value] for name, value in filters.items()}
    query = report_files.read_query(college.store, kind, given, partial(people.require, college.store))
    return reports.KINDS[kind].make(college.store, college.settings, query)


def rows(college, kind, *columns, **filters):
    made = report(college, kind, **filters)
    found = list(report_files.rows_of(made))
    assert all(list(row) == list(made.columns) for row in found)
    return [tuple(row[column] for column in columns) for row in found]


@pytest.fixture
def term(college):
    """Four weeks of Maths. Cy and Di both miss the second, but only Cy is seen by the camera at the others."""
    for day in ("01", "08", "15", "22"):
        college.walk("ann", f"03-{day} 08:55")
        if day != "08":
            college.walk("cy", f"03-{day} 09:10")
    for person, day, mark in (
        ("cy", "08", "absent"),
        ("di", "08", "absent"),
        ("bo", "08", "absent"),
        ("bo", "01", "excused"),
    ):
        college.mark("Maths", f"03-{day} 09:00", person, mark)
    return college.at("03-24 12:00")


@on_both_databases
def test_refusing_the_camera_changes_no_percentage(term):
    assert rows(term, "below", "person", "percent", "lessons", "late", "unmarked") == [
        ("cy", 75, 4, 3, 0),
        ("di", 75, 4, 0, 3),
        ("bo", 85.7, 8, 0, 6),
    ]
    assert rows(term, "below", "person", "percent", class_="maths", percent="70") == [("bo", 66.7)]
    assert rows(term, "below", "person", since="2027-03-09") == []


@on_both_databases
def test_a_late_joiner_is_judged_only_on_their_own_lessons(term):
    term.members("Class,ID,From\nArt,ann,\nArt,bo,\nArt,new,2027-03-15")
    term.mark("Art", "03-15 10:00", "new", "absent")
    assert rows(term, "below", "person", "percent", "lessons", class_="Art") == [("new", 50, 2)]


@on_both_databases
def test_a_student_s_term_and_a_class_s_week(term):
    assert rows(term, "student", "class", "percent", "absent", person="bo") == [
        ("All classes", 85.7, 1),
        ("Art", None, 0),
        ("Maths", 66.7, 1),
    ]
    assert rows(term, "class", "person", "Mon 2027-03-08 09:00", "lessons", class_="Maths", since="2027-03-10") == [
        ("di", "absent", 1),
        ("ann", "present", 1),
        ("bo", "absent", 1),
        ("cy", "absent", 1),
    ]


@on_both_databases
def test_silence_says_nothing_of_someone_whom_no_camera_can_name(term):
    assert rows(term, "unseen", "person", "days") == [("bo", None)]
    term.mark("Maths", "03-22 09:00", "di", "absent")
    term.mark("Art", "03-22 10:00", "bo", "present")
    assert rows(term, "unseen", "person") == [("di",)]
    assert rows(term, "unseen", "person", "days", days="2") == [("cy", 2), ("ann", 2), ("bo", 2)]


@on_both_databases
def test_a_register_is_unfinished_until_everyone_has_a_mark(term):
    found = rows(term, "unfinished", "start", "unmarked", class_="Maths")
    assert [(start.day, unmarked) for start, unmarked in found] == [(1, 1), (15, 2), (22, 2)]
    assert report(term, "unfinished").bars()["8 Mar"] == {"finished": 1, "unfinished": 1}


@pytest.mark.parametrize("kind", ["marks", "unfinished", "below"])
def test_a_report_can_be_taken_up_at_any_row(term, kind, monkeypatch):
    monkeypatch.setattr(lessons, "PAGE", 3)
    whole = list(report(term, kind).rows)
    assert len(whole) == {"marks": 24, "unfinished": 7, "below": 3}[kind]
    for number, (place, _) in enumerate(whole):
        assert list(report(term, kind, after=place).rows) == whole[number:]


def test_the_term_begins_after_the_last_long_gap(term):
    term.timetable(HEADER + "Maths,Room 1,Mon,09:00,10:00,2027-04-19,2027-05-10\n")
    assert report(term.at("04-10 12:00"), "marks").covers.since == datetime(2027, 3, 1)
    assert report(term.at("05-04 12:00"), "marks").covers.since == datetime(2027, 4, 19)


@pytest.mark.parametrize(
    ("kind", "filters", "cause"),
    [
        ("below", {"class": "Math"}, "no class 'Math' .did you mean 'Maths'"),
        ("below", {"person": "ann"}, "no filter 'person'"),
        ("below", {"percent": "nan"}, "number from 0 to 100"),
        ("unseen", {"days": "1.5"}, "whole number"),
        ("marks", {"since": "Monday"}, "as a date"),
        ("marks", {"since": "2027-03-02", "until": "2027-03-01"}, "is earlier than"),
        ("marks", {"after": "1_2_3"}, "not a place"),
        ("student", {}, "which person"),
    ],
)
def test_a_filter_that_cannot_be_used_is_an_error(college, kind, filters, cause):
    with pytest.raises(RecordError, match=cause):
        report(college, kind, **filters)
