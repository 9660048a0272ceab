import json
from dataclasses import replace
from datetime import date, time

import pytest

from college import ART, HEADER, MATHS, College, moment
from crowds import add_people
from fanlight.agent.watch_log import WatchLog
from fanlight.attendance import onsite, places, registers, scheduling
from fanlight.attendance.timetable import Term
from fanlight.attendance.upkeep import clear_old_backlog
from fanlight.core.clock import DAY, use_timezone
from fanlight.core.errors import RecordError
from fanlight.core.settings import AttendanceSettings, Settings, WebhookSettings
from fanlight.gallery import consent, corrections
from fanlight.store import audit, hit_search, lessons, outbox, upkeep
from postgres import on_both_databases


def watch(college, since, until):
    log = WatchLog(lambda: True)
    for second in range(int(moment(since)), int(moment(until)) + 1, 10):
        college.store.clock.time = second
        log(college.store)
    return log


def test_the_camera_marks_present_or_late_and_says_why_not(college):
    log = watch(college, "03-01 08:40", "03-01 09:20")
    college.walk("ann", "03-01 09:05")
    college.walk("bo", "03-01 09:05:01")
    college.walk("cy", "03-01 09:20", entered=False)
    assert {person: (line.mark, line.why) for person, line in college.lines("Maths").items()} == {
        "ann": ("present", "seen at 09:05"),
        "bo": ("late", "seen at 09:05"),
        "cy": ("unmarked", "not seen"),
        "di": ("unmarked", "no face on record"),
    }
    log.end(college.store)
    assert college.at("03-01 09:21").lines("Maths")["cy"].why == "the door was not watching"


def test_someone_who_stays_is_marked_only_when_the_second_lesson_starts(college):
    college.walk("ann", "03-01 08:58")
    college.walk("bo", "03-01 08:59")
    assert college.marks("Art", "03-01 10:00") == {}
    assert college.at("03-01 10:00").marks("Art") == {"ann": "present", "bo": "present"}
    college.mark("Maths", "03-01 09:00", "bo", "absent")
    assert college.marks("Art") == {"ann": "present"}


def test_a_mark_by_staff_wins_is_audited_and_can_be_taken_back(college):
    college.at("03-01 09:01").mark("Maths", None, "ann", "absent")
    college.walk("ann", "03-01 09:30")
    assert college.marks("Maths") == {"ann": "absent"}
    college.mark("Maths", None, "ann", None)
    assert college.marks("Maths") == {"ann": "late"}
    assert [entry.action for entry in audit.entries(college.store, "ann")][-2:] == [
        "marked absent for Maths at 2027-03-01 09:00",
        "mark taken back for Maths at 2027-03-01 09:00",
    ]
    with pytest.raises(RecordError, match="only be excused"):
        college.mark("Maths", "03-08 09:00", "ann", "present")
    with pytest.raises(RecordError, match="not on this register"):
        college.mark("Art", "03-01 10:00", "cy", "present")


def test_the_rest_leaves_out_whoever_the_camera_could_not_have_marked(college):
    college.walk("ann", "03-01 09:00")
    college.walk(None, "03-01 09:01", held_for="bo")
    registers.mark_the_rest_absent(college.store, college.settings, college.lesson("Maths", None))
    assert college.marks("Maths") == {"ann": "present", "cy": "absent"}


def test_confirming_a_held_hit_marks_its_person(college):
    college.walk(None, "03-01 09:01", held_for="bo")
    assert college.lines("Maths")["bo"].why == "held for review"
    corrections.confirm(college.store, college.store.db.value("select id from hits"))
    assert college.marks("Maths") == {"bo": "present"}


@on_both_databases
def test_marks_outlive_their_hits_and_then_expire_themselves(college):
    college.walk("ann", "03-01 09:00")
    assert college.marks("Maths") == {"ann": "present"}
    upkeep.expire(college.at("04-05 12:00").store)
    assert list(hit_search.find(college.store, hit_search.HitFilter())) == []
    college.mark("Maths", "03-01 09:00", "ann", "late")
    college.mark("Maths", "03-01 09:00", "ann", None)
    assert college.marks("Maths", "03-01 09:00") == {"ann": "present"}
    upkeep.expire_marks(college.store, keep_days=30)
    assert [f"{each.start:%d}" for each in lessons.find(college.store, lessons.Filter())][0] == "08"
    assert college.store.db.count("marks") == 0


def test_a_hit_does_not_expire_before_its_mark_is_made(college):
    college.walk("ann", "03-01 09:00")
    upkeep.expire(college.at("04-05 12:00").store)
    clear_old_backlog(college.store, college.settings)
    upkeep.expire(college.store)
    assert (college.store.db.count("hits"), college.marks("Maths", "03-01")) == (0, {"ann": "present"})


def test_a_jump_of_the_date_expires_no_marks(college, monkeypatch):
    upkeep.expire_marks(college.store)
    monkeypatch.setattr(college.store.clock, "now", lambda: moment("03-01 07:00") + 3000 * DAY)
    upkeep.expire_marks(college.store)
    assert college.store.db.count("lessons") == 10


def test_a_hit_whose_time_is_unsure_marks_nobody(college):
    college.store.clock.trusted = False
    college.walk("ann", "03-01 09:00")
    assert college.marks("Maths") == {}


def test_lessons_keep_their_local_time_when_the_zone_is_set_later(college):
    use_timezone("America/New_York")
    college.walk("ann", "03-15 09:00")
    assert college.marks("Maths") == {"ann": "present"}


def test_a_withdrawal_leaves_someone_on_the_register_with_their_marks(college):
    college.walk("ann", "03-01 09:00")
    consent.withdraw(college.store, "ann")
    assert college.marks("Maths") == {"ann": "present"}
    assert college.lines("Maths", "03-08 09:00")["ann"].why == "no face on record"


def test_marks_are_events_only_where_the_site_asks(college):
    def events():
        found = [each for each in outbox.waiting(college.store, "webhook", 99) if each.kind == "mark"]
        return [(content["class"], content["mark"]) for content in (json.loads(each.record) for each in found)]

    college.settings = replace(college.settings, webhook=WebhookSettings("https://example.org/"))
    college.walk("ann", "03-01 09:00")
    assert (college.marks("Maths"), events()) == ({"ann": "present"}, [])
    college.settings = replace(college.settings, attendance=AttendanceSettings(events=True))
    college.walk("cy", "03-01 09:10")
    college.walk("cy", "03-01 09:11")
    college.mark("Maths", None, "di", "excused")
    assert events() == [("Maths", "late"), ("Maths", "excused")]


def test_a_timetable_that_comes_after_the_hits_is_marked_from_them(college):
    college.walk("ann", "03-01 13:00")
    college.timetable("Class,Date,Start,End\nmaths,2027-03-01,09:00,10:00\nMaths,2027-03-01,13:00,14:00")
    assert college.marks("Maths", "03-01 13:30") == {"ann": "present"}
    assert college.store.db.count("lessons") == 11


@on_both_databases
def test_importing_again_loses_no_marks(college):
    college.walk("ann", "03-01 09:00")
    college.walk("ann", "03-08 09:10")
    college.mark("Maths", None, "di", "present")
    assert college.timetable(HEADER + MATHS + ART).sentences() == [
        "Lessons: 0 added, 0 changed, 0 removed, 10 unchanged."
    ]
    changes = college.timetable(HEADER + "Maths,Room 1,Mon,09:15,10:00,2027-03-01,2027-03-15\n")
    assert changes.classes[0].counts() == {"added": 0, "changed": 2, "removed": 2, "kept": 1, "unchanged": 0}
    assert college.marks("Maths", "03-01 09:00") == {"ann": "present"}  # it stays as it took place
    assert college.marks("Maths", "03-08 09:15") == {"ann": "present", "di": "present"}  # today's has moved
    assert college.store.db.count("lessons") == 3 + 5


def test_a_lesson_that_took_place_gives_its_marks_to_no_later_one(college):
    college.walk("ann", "03-01 09:00")
    assert college.marks("Maths") == {"ann": "present"}
    for _ in range(2):
        college.timetable(HEADER + MATHS.replace("Mon", "Fri"))
        assert (college.marks("Maths", "03-01"), college.marks("Maths", "03-05")) == ({"ann": "present"}, {})


def test_a_single_lesson_moves_with_its_row_and_leaves_the_weekly_ones_alone(college):
    for days in (("02", "10", "25"), ("02", "11", "25")):
        college.timetable("Class,Date,Start,End\n" + "".join(f"Art,2027-03-{day},09:00,10:00\n" for day in days))
    found = lessons.find(college.store, lessons.Filter(classes=[college.lesson("Art", "03-01").class_id]))
    assert [lesson.start.day for lesson in found] == [1, 2, 8, 11, 15, 22, 25, 29]


def test_a_preview_changes_nothing_and_unknown_names_are_given(college):
    changes = college.timetable(HEADER + MATHS.replace("Room 1", "Rom 1") + MATHS.replace("Maths", "Math"))
    assert (changes.unknown_classes, changes.unknown_places) == (["Math"], ["Rom 1"])
    assert "Math (did you mean Maths?)" in changes.notes[0]
    assert "Rom 1 (did you mean Room 1?)" in changes.notes[1]
    assert college.members("Class,ID\nLatin,new", dry_run=True).new_people == ["new"]
    assert (college.store.db.count("classes"), college.store.db.count("people")) == (2, 4)


@on_both_databases
def test_a_daily_register_takes_everyone_and_any_door(college):
    term = Term(date(2027, 3, 1), date(2027, 3, 5))
    scheduling.keep_daily_register(college.store, college.settings, [], (time(9), time(16)), {0, 1}, term)
    add_people(college.store, ["new"])
    for person, when in (("ann", "07:10"), ("new", "09:00"), ("bo", "13:00"), ("ann", "14:00"), ("cy", "16:30")):
        college.walk(person, f"03-01 {when}")
    assert college.marks("Daily register") == {"ann": "present", "bo": "late", "new": "present"}


@on_both_databases
def test_a_door_that_is_turned_round_keeps_its_earlier_hits_direction(college):
    places.note_own(college.store, Settings())
    college.walk("ann", "03-01 08:55")
    college.walk("bo", "03-01 08:56")
    college.walk(None, "03-01 08:56")
    college.mark("Maths", None, "di", "present")
    places.note_own(college.at("03-01 09:30").store, college.settings)
    found = onsite.now(college.store, college.settings)
    assert (found.strangers, [each.why for each in found.out_of_touch]) == (
        {"Room 1": 1},
        ["the door was not watching"],
    )
    leaving = College(college.store, Settings(place="Room 1", direction="out"))
    places.note_own(leaving.at("03-01 09:40").store, leaving.settings)
    leaving.walk("bo", "03-01 09:50")
    found = onsite.now(college.store, leaving.settings)
    assert [each.as_json() for each in found.people] == [
        {"person": "ann", "name": "Person ann", "place": "Room 1", "since": "2027-03-01T08:55:00+00:00"}
    ]
    assert ([each.person for each in found.vouched_for], found.gone_out) == (["di"], 1)
    assert leaving.at("03-01 10:10").marks("Art") == {"ann": "present"}
    assert onsite.now(college.at("03-02 07:00").store, college.settings).people == []
