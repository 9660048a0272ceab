"""What a hub knows of where its doors are, and of whether they were watching."""

import time
from datetime import datetime, timedelta

import pytest

from college import College
from crowds import record
from fanlight.attendance import onsite, places
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.gallery.matchers import Default
from fanlight.store import counts, door_places, groups, hit_search
from fanlight.store.door_places import Watch
from fanlight.sync import link


@pytest.fixture
def college(hub):
    """Maths in Room 1 began half an hour ago. Someone who refused is in the class."""
    college, start = College(hub, Settings()), datetime.now() - timedelta(minutes=30)
    college.members("Class,ID\nMaths,amber\nMaths,blue\nMaths,refuser")
    event = f"SUMMARY:Maths\nLOCATION:Room 1\nDTSTART:{start:%Y%m%dT%H%M00}\nDURATION:PT1H"
    college.timetable(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR")
    return college


def reasons(college):
    return {person: line.reason or line.mark for person, line in college.lines("Maths").items()}


def test_a_door_s_place_and_watch_reach_the_hub_and_a_refuser_never_reaches_the_door(college, new_door):
    door = new_door()
    places.note_own(door.store, Settings(place="Room 1"))
    door_places.save_watches(door.store, [Watch("", time.time() - 7200, time.time(), "open")])
    door.client.take_gallery(door.store, Default())
    record(door.store, "amber")
    door.sync()
    assert reasons(college) == {"amber": "late", "blue": "not seen", "refuser": "no face on record"}
    assert "refuser" not in door.people
    assert onsite.now(college.store, Settings()).out_of_touch == []
    groups.assign(college.store, "blue", ["elsewhere"])
    assert reasons(college)["blue"] == "no face on record"
    with pytest.raises(RecordError, match="kept there"):
        link.require_own_registers(door.store.folder)


def test_of_a_door_on_the_first_release_it_is_unknown(college, new_door):
    door = new_door()
    places.set_at_hub(college.store, "north", "Room 1", "in")
    assert reasons(college)["blue"] == "the door has not synced yet"
    door.client.take_gallery(door.store, Default())  # all that such a door does when it has no hits
    assert reasons(college)["blue"] == "it is unknown whether the door was watching"


def test_a_place_set_at_the_hub_wins_and_marks_the_hits_that_came_before(college, door):
    record(door.store, "amber")
    door.sync()
    assert college.marks("Maths") == {}
    places.set_at_hub(college.store, "north", "room 1", "in")
    assert college.marks("Maths") == {"amber": "late"}


def test_hits_and_counts_are_filtered_by_door_in_any_case(hub, new_door):
    for name, person in (("Room 101", "amber"), ("Hall", "blue"), ("Gate", "coral")):
        (door := new_door(name)).sync()
        record(door.store, person)
        door.sync()
    wanted = hit_search.HitFilter.of(hub, [], ["room 101", "HALL"], [])
    assert {hit.person for hit in hit_search.find(hub, wanted)} == {"amber", "blue"}
    assert [each.named for each in counts.passages(hub, 0, 2**33, hit_search.doors_meant(hub, ["gate"]))] == [1]
