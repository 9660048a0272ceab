"""Whose photo each file is taken to be."""

import pytest

from fanlight.core.settings import Settings
from fanlight.gallery import folders
from fanlight.gallery.importing import Import, Intake
from fanlight.store import people
from support import ENROLLED, SHARED, another_photo, needs_shared


def roster_of(*ids):
    return "id,consent\n" + "\n".join(each if "," in each else f"{each},yes" for each in ids)


@pytest.mark.parametrize("second", ["102.jpg", "unlisted.jpg"])
def test_a_folder_that_may_be_a_person_or_a_class_is_refused(run, store, second):
    _, photos = run(roster_of("7", "101", "102,NO"), {"7/101.jpg": "teal", f"7/{second}": "olive"})
    assert ["could be one person's or a class's" in photo for photo in photos] == [True, True]
    assert people.ids(store) == ENROLLED


def test_in_a_folder_for_a_class_each_stem_is_an_id(run):
    _, photos = run(roster_of("101", "102,NO"), {"7/101.jpg": "teal", "7/102.jpg": "olive", "7/103.jpg": "grey"})
    assert photos == ["101", "the roster records no consent for 102", "103 is not in the roster"]


def test_photos_numbered_in_each_folder_are_not_the_people_with_those_ids(run):
    photos = {"2/1.jpg": "teal", "2/2.jpg": another_photo("teal"), "gone/1.jpg": "olive"}
    assert run(roster_of("1", "2"), photos)[1] == ["2", "2", "gone is not in the roster"]


@pytest.mark.parametrize("roster", [None, roster_of("007123")])
@pytest.mark.parametrize(
    "names",
    [
        ("007123 (1)", "007123", "007123_2"),
        ("007123 - Copy (2)", "Copy of 007123", "007123"),
        ("007123_1", "007123_2", "007123-3"),
    ],
)
def test_further_photos_are_one_person_s_when_names_and_faces_agree(run, store, roster, names):
    photos = {f"{name}.jpg": another_photo("teal", angle) for angle, name in enumerate(names)}
    for _ in range(2):
        assert run(roster, photos, statement="form")[1] == ["007123"] * 3
    assert {each.id: each.photos for each in people.listing(store, "7123")} == {"007123": 3}


def test_a_further_photo_joins_someone_enrolled_earlier_also_under_a_former_id(run, store):
    people.rename(store, "coral", "id", "C7")
    photos = {"blue (2).jpg": another_photo("blue"), "AMBER.jpg": another_photo("amber"), "coral.jpg": "coral"}
    assert run(None, photos, statement="form") == ({}, ["blue", "amber", "C7"])


def test_names_or_faces_alone_are_not_enough(run):
    photos = {"blue_2.jpg": "teal", "twin-1.jpg": "grey", "twin-2.jpg": another_photo("grey")}
    assert run(None, photos, statement="form")[1] == ["blue_2", "twin-1", "twin-2"]
    assert run(roster_of("amber", "amber_2"), {"amber_2.jpg": another_photo("amber")})[1] == ["amber_2"]


@needs_shared
def test_the_reported_second_photos(store):
    work = Import(store, Intake(folders.entries([SHARED / "data/reported/second-photo"]), statement="form"))
    assert [outcome.person for outcome in work.enrol(Settings())] == ["007123"] * 3
