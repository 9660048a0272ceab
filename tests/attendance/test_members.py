import io
import json
import zipfile

import pytest

from college import MEMBERS, College
from crowds import add_people
from fanlight.attendance import membership
from fanlight.gallery import erasure, merging, person_export
from fanlight.hub import restores
from fanlight.store import backup, classes, people, salvage, upkeep
from fanlight.store.database import Store
from postgres import on_both_databases
from support import stored_bytes


def test_a_member_without_a_photo_is_stored_by_id_and_name_only(college):
    refuser = people.require(college.store, "di")
    assert (refuser.name, refuser.consent_state, refuser.may_be_named) == ("Di Refuser", "none", False)
    assert college.members(MEMBERS) == membership.MemberChanges()


def test_an_id_that_a_spreadsheet_has_changed_is_still_the_same_person(college):
    add_people(college.store, ["007123"])
    changes = college.members("Class,ID\nLatin,7123\nLatin,ANN")
    assert (changes.joined, changes.new_people) == ([("Latin", "007123"), ("Latin", "ann")], [])


@on_both_databases
def test_joining_and_leaving_leave_earlier_registers_as_they_were(college):
    college.walk("ann", "03-01 09:00")
    college.mark("Art", "03-15 10:00", "ann", "excused")
    changes = college.at("03-09 12:00").members("Class,ID\nArt,bo\nArt,cy")
    assert (changes.joined, changes.left) == ([("Art", "cy")], [("Art", "ann")])
    college.at("03-20 12:00").members(MEMBERS)
    members = [set(college.lines("Art", f"03-{day} 10:00")) for day in ("08", "15", "22")]
    assert members == [{"ann", "bo"}, {"bo", "cy"}, {"ann", "bo"}]
    assert college.marks("Art", "03-01 10:00") == {"ann": "present"}
    assert college.lesson("Art", "03-15 10:00").unmarked == 2


def test_a_list_may_give_first_and_last_days(college):
    for _ in range(2):
        college.at("03-20 12:00").members(
            "Class,ID,From,Until\nArt,ann,,\nArt,bo,,2027-03-01\nArt,cy,2027-03-08,2027-03-15"
        )
        members = [set(college.lines("Art", f"03-{day} 10:00")) for day in ("01", "08", "15", "22")]
        assert members == [{"ann", "bo"}, {"ann", "cy"}, {"ann", "cy"}, {"ann"}]


def test_a_roster_ends_only_what_a_roster_began(college):
    membership.set_classes(college.store, {"ann": ["10A"], "nobody": ["10A"]})
    changes = membership.set_classes(college.store, {"ann": ["10B"]})
    assert (changes.joined, changes.left) == ([("10B", "ann")], [("10A", "ann")])
    assert "ann" in college.lines("Maths")


@on_both_databases
def test_a_file_s_teachers_take_the_place_of_its_earlier_ones_only(college):
    membership.set_teachers(college.store, maths := classes.require(college.store, "maths"), ["Head"])
    for teacher in ("Jo@example.org", "Al@example.org"):
        college.timetable(f"Class,Date,Start,End,Teacher\nMaths,2027-03-02,09:00,10:00,{teacher}")
    assert classes.teachers(college.store) == {maths.id: ["al@example.org", "head"]}
    assert classes.taught_by(college.store, ["AL@example.org", "al"]) == [maths.id]


@on_both_databases
def test_merging_two_records_keeps_the_classes_and_marks_of_both(college):
    college.walk("cy", "03-01 09:00")
    college.walk("ann", "03-08 09:00")
    college.mark("Maths", "03-01 09:00", "ann", "excused")
    college.mark("Maths", "03-08 09:00", "cy", "late")
    merging.merge(college.store, "cy", "ann")
    assert [college.marks("Maths", f"03-{day}") for day in ("01", "08")] == [{"cy": "excused"}, {"cy": "late"}]
    assert (set(college.lines("Art", "03-01")), college.lesson("Maths", "03-01").unmarked) == ({"bo", "cy"}, 2)


@on_both_databases
def test_the_export_has_classes_and_marks_and_erasure_removes_them_for_good(college):
    college.at("03-01 11:00").mark("Maths", None, "di", "late")
    person_export.export(college.store, "di", file := io.BytesIO())
    held = json.loads(zipfile.ZipFile(file).read("person.json"))
    assert [each["class"] for each in held["classes"]] == ["Maths"]
    assert [(each["class"], each["start"][:16], each["mark"]) for each in held["marks"]] == [
        ("Maths", "2027-03-01T09:00", "late")
    ]
    erasure.erase(college.store, ["di", "cy"])
    upkeep.scrub_if_due(college.store)
    assert college.members(MEMBERS).erased == ["cy", "di"]
    assert (set(college.lines("Maths")), college.lesson("Maths", None).unmarked) == ({"ann", "bo"}, 2)
    assert college.store.db.count("marks") == 0
    assert b"Di Refuser" not in stored_bytes(college.store.folder)


@pytest.fixture
def backed_up(college, tmp_path):
    college.walk("ann", "03-01 09:00")
    college.mark("Maths", None, "di", "late")
    college.mark("Maths", None, "bo", "absent")
    backup.save(college.store, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def marks_in(folder, college, *at):
    with Store(folder, college.store.clock) as store:
        return College(store).marks(*at), College(store).lesson(*at).unmarked


def test_marks_survive_a_restore_on_a_new_machine_and_a_salvage(college, backed_up, tmp_path):
    restores.restore(backed_up, tmp_path / "restored")
    with Store(tmp_path / "salvaged") as new, salvage.salvaging(college.store.folder, new) as old:
        old.everything()
    for folder in ("restored", "salvaged"):
        assert marks_in(tmp_path / folder, college, "Maths", None) == (
            {"ann": "present", "bo": "absent", "di": "late"},
            1,
        )


def test_a_restore_keeps_the_marks_made_since_the_backup(college, backed_up):
    college.mark("Maths", None, "di", "excused")
    college.members("Class,ID\nLatin,cy\nLatin,di")
    college.timetable("Class,Date,Start,End\nLatin,2027-03-01,12:00,13:00\nLatin,2027-03-02,12:00,13:00")
    college.mark("Latin", None, "cy", "absent")
    college.store.close()
    restores.restore(backed_up, college.store.folder)
    assert marks_in(college.store.folder, college, "Maths", None) == (
        {"ann": "present", "bo": "absent", "di": "excused"},
        1,
    )
    assert marks_in(college.store.folder, college, "Latin", None) == ({"cy": "absent"}, 1)
