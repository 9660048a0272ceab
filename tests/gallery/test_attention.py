"""What the gallery finds wrong with itself, and what settles it."""

import cv2
import numpy as np
import pytest

from crowds import record
from fanlight.core.clock import DAY
from fanlight.core.errors import RecordError
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import consent, erasure, merging, reasons
from fanlight.gallery.attention import findings
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.portraits import NOT_UPRIGHT, take_portrait
from fanlight.store import faces, groups, hit_search, people
from fanlight.store.faces import StoredFace
from postgres import on_both_databases
from support import ENROLLED, another_photo


@pytest.fixture
def double(run):
    """Blue is also enrolled as B7, in another group."""
    run(None, {"B7.jpg": another_photo("blue", 2)}, statement="form", groups=("lab",))


def pairs(store):
    return [(pair.person, pair.other) for pair in findings(store, Settings()).pairs]


def why(store, person):
    return " ".join(reasons.of_person(store, Gallery(store, Settings()), people.require(store, person)))


def match(store, finder, role):
    gallery = Gallery(store, Settings())
    return gallery.match(gallery.matcher.probe(take_portrait(finder, another_photo(role, 1)).crop))


def test_a_sound_gallery_has_nothing_to_show(store):
    found = findings(store, Settings())
    assert (found.pairs, found.poor_photos, found.unseen, found.unchecked, why(store, "blue")) == ([], [], [], 0, "")


@on_both_databases
def test_one_person_under_two_ids_is_listed_and_is_named_once_merged(store, double, finder, run):
    record(store, "B7")
    assert pairs(store) == [("B7", "blue")]
    assert "look so like B7" in why(store, "blue")
    merging.merge(store, "blue", "B7")
    assert (pairs(store), people.ids(store), match(store, finder, "blue").person) == ([], ENROLLED, "blue")
    assert (len(faces.of(store, ["blue"])), hit_search.count_and_last(store, "blue")[0]) == (2, 1)
    assert groups.of(store, people.require(store, "blue")) == ["everyone", "lab"]
    assert run(None, {"B7.jpg": another_photo("blue", 2)}, statement="old folder") == ({}, ["blue"])
    assert run("id,consent\nB7,no")[0] == {"blue": "withdrawn"}


@pytest.mark.parametrize("withdrew", ["blue", "B7"])
def test_a_merge_gives_no_consent_to_someone_who_withdrew(store, double, finder, run, withdrew):
    due = consent.withdraw(store, withdrew).delete_faces_at
    assert pairs(store) == [("B7", "blue")]
    kept = merging.merge(store, "blue", "B7").kept
    assert (kept.consent_state, kept.delete_faces_at, match(store, finder, "blue").person) == ("withdrawn", due, None)
    assert run("id,consent\nblue,yes\nB7,yes", {"B7.jpg": "blue", "blue.jpg": "blue"})[0] == {}


def test_a_merge_gives_no_consent_to_someone_who_has_none(store, double):
    consent.lapse(store, "blue", "pending")
    assert merging.merge(store, "blue", "B7").kept.consent_state == "none"


def test_an_erasure_after_a_merge_holds_for_both_ids(store, double):
    merging.merge(store, "blue", "B7")
    erasure.erase(store, ["blue"])
    assert consent.barred(store, ["blue", "B7"]) == {"blue", "B7"}


def test_the_same_photo_under_both_ids_is_kept_once(store, run):
    run(None, {"one.jpg": "teal", "two.jpg": "teal"}, statement="form")
    merging.merge(store, "one", "two")
    assert len(faces.of(store, ["one"])) == 1
    with pytest.raises(RecordError, match="two different"):
        merging.merge(store, "one", "one")


@on_both_databases
def test_twins_leave_the_list_and_their_pages_say_why_they_may_be_missed(store, double, run):
    merging.tell_apart(store, "blue", "B7")
    run(None, {"B7.jpg": another_photo("blue", 4)}, statement="form")
    assert pairs(store) == []
    assert "known to be two people" in why(store, "B7")


def test_a_poor_photo_is_listed_until_there_is_a_good_one(store, run):
    run(None, {"teal.jpg": cv2.GaussianBlur(id_photo("teal"), (0, 0), 4)}, statement="form")
    assert [(each.person, "soft" in each.faults) for each in findings(store, Settings()).poor_photos] == [
        ("teal", True)
    ]
    assert "Add a better photo" in why(store, "teal")
    run(None, {"teal.jpg": "teal"}, statement="form")
    assert (findings(store, Settings()).poor_photos, why(store, "teal")) == ([], "")


@on_both_databases
def test_a_face_that_was_stored_upside_down_is_listed(store, finder):
    crop = np.rot90(take_portrait(finder, id_photo("blue")).crop, 2).copy()
    number = faces.add(store, StoredFace("blue", "digest", 0.5, to_jpeg(crop, 95)))
    assert "upside down" in why(store, "blue")
    assert [(each.photo, each.faults) for each in findings(store, Settings()).poor_photos] == [(number, [NOT_UPRIGHT])]
    assert "upside down" in why(store, "blue")


@on_both_databases
def test_who_is_not_seen_leaves_out_the_seen_and_those_who_may_not_be_named(store, monkeypatch):
    later = store.clock.now() + 10 * DAY
    monkeypatch.setattr(store.clock, "now", lambda: later)
    record(store, "amber", later - DAY)
    record(store, "blue", later - 8 * DAY)
    consent.withdraw(store, "coral")
    unseen = {each.person: each.last_seen for each in findings(store, Settings(), days=7).unseen}
    assert unseen == {"blue": pytest.approx(later - 8 * DAY), "green": None, "plum": None}
    with pytest.raises(RecordError, match="1 to 30 days"):
        findings(store, Settings(), days=31)


def test_each_thing_that_stops_a_name_is_said(store, run):
    run("id,consent,expires\namber,no,\nblue,pending,\ncoral,yes,2001-01-31")
    erasure.erase_photo(store, "green", faces.of(store, ["green"])[0].id)
    words = {"amber": "withdrew", "blue": "No consent", "coral": "ended on 2001-01-31", "green": "no photo"}
    assert [person for person in words if words[person] not in why(store, person)] == []


def test_each_way_to_go_unnamed_has_its_sentence():
    assert set(reasons.OF_A_MATCH) == set(reasons.WhyNot)
