"""Withdrawals and erasures reach every door, and outlast what might undo them."""

import datetime
import shutil

import pytest

from crowds import SetClock, add_people, record
from fanlight.core.clock import DAY
from fanlight.core.errors import ConsentError
from fanlight.core.settings import Settings
from fanlight.gallery import consent, corrections, erasure
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.matchers import Default
from fanlight.hub import feed
from fanlight.hub import stick as hub_stick
from fanlight.hub.restores import restore
from fanlight.store import backup, counts, faces, groups, hit_search, people, upkeep
from fanlight.store.database import Store
from fanlight.sync import stick
from postgres import on_both_databases
from services import join
from support import ENROLLED, stored_bytes


def totals(store):
    found = counts.passages(store, 0, 2**33)
    return sum(count.named for count in found), sum(count.strangers for count in found)


def seen(store):
    return sorted(hit.person for hit in hit_search.find(store, hit_search.HitFilter()))


@on_both_databases
def test_a_door_drops_the_faces_at_once_and_the_hub_after_a_week(hub, door, tmp_path):
    record(door.store, "blue")
    (face,) = faces.of(hub, ["blue"])
    consent.withdraw(hub, "blue")
    record(door.store, "blue")
    door.sync()
    upkeep.scrub_if_due(door.store)
    assert ("blue" in door.people, face.crop[-400:-360] in stored_bytes(door.store.folder)) == (False, False)
    assert (seen(hub), totals(hub)) == (["blue"], (1, 1)), "the second hit came after the withdrawal"
    with pytest.raises(ConsentError):
        consent.add(door.store, NewPerson("blue", "an old folder of photos at the door"))
    hub.clock = SetClock(tmp_path)
    for hub.clock.passed, held in ((6.9 * DAY, 1), (7.1 * DAY, 0)):
        erasure.delete_withdrawn_faces(hub)
        assert (len(faces.of(hub, ["blue"])), hub.db.count("templates")) == (held, 8 + 2 * held)


@on_both_databases
@pytest.mark.parametrize("syncs_between", [False, True])
def test_a_slip_can_be_put_right(hub, door, syncs_between, tmp_path):
    consent.withdraw(hub, "blue")
    if syncs_between:
        door.sync()
    consent.renew(hub, NewPerson("blue", "it was a slip"))
    hub.clock = SetClock(tmp_path)
    hub.clock.passed = 8 * DAY
    erasure.delete_withdrawn_faces(hub)
    door.sync()
    assert len(faces.of(door.store, ["blue"])) == 1


@on_both_databases
def test_someone_who_has_expired_at_the_hub_is_not_left_to_a_door_s_own_date(hub, door):
    people.change(hub, "blue", "retired", expires=str(datetime.date.today() - datetime.timedelta(1)))
    door.sync()
    assert "blue" not in door.people


@on_both_databases
@pytest.mark.parametrize(
    ("damage", "is_sent"),
    [
        (f"people set consent = '{'x' * 300}' where id", True),
        ("people set consent = '' where id", True),
        ("faces set crop = (select vector from templates limit 1) where person", True),
        (f"people set name = '{'x' * 300}' where id", False),
        ("people set expires = 'some day' where id", False),
        ("people set least_score = 7 where id", False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_no_record_holds_up_the_feed_or_a_bundle(hub, door, damage, is_sent, tmp_path):
    hub.db.execute(f"update {damage} = 'amber'")
    people.change(hub, "amber", "touched")
    erasure.erase(hub, ["blue"])
    door.sync()
    expected = ["amber"] * is_sent + ENROLLED[2:]
    assert (door.people, [check.ok for check in feed.checks(hub)]) == (expected, [] if is_sent else [False])
    hub_stick.export_gallery(hub, "north", tmp_path / "bundle", Default().version)
    stick.import_gallery(door.store, tmp_path / "bundle", Default())
    assert door.people == expected


def test_a_damaged_count_holds_up_no_hit(hub, door):
    record(door.store, "blue")
    door.store.db.execute("update counts set strangers = -1")
    assert (door.sync(), seen(hub)) == (1, ["blue"])


@on_both_databases
@pytest.mark.parametrize("where", ["at the hub", "at the door", "at the door, unsent"])
def test_a_wrong_hit_leaves_the_named_count_on_both_sides(hub, door, where):
    for person in ("blue", "plum"):
        record(door.store, person)
    if "unsent" not in where:
        door.sync()
    (hit,) = hit_search.find(door.store, hit_search.HitFilter("blue"))
    corrections.reject(hub if where == "at the hub" else door.store, hit.id, [])
    record(door.store, "green")
    door.sync(), door.sync()
    assert totals(hub) == totals(door.store) == (2, 1)


def test_a_restore_in_place_puts_nobody_back_in_a_group(hub, new_door, tmp_path):
    groups.assign(hub, "blue", ["lab", "hall"])
    backup.save(hub, tmp_path / "hub.zip")
    groups.assign(hub, "blue", ["hall"])
    restore(tmp_path / "hub.zip", hub.folder)
    lab, hall = new_door("lab", ["lab"]), new_door("hall", ["hall"])
    lab.sync(), hall.sync()
    assert (lab.people, hall.people) == ([], ["blue"])


@pytest.mark.parametrize("again_as", ["zed", "another id"])
def test_an_erasure_reaches_a_database_that_knew_them_by_another_uid(data, again_as, tmp_path):
    with Store(data) as store:
        backup.save(store, tmp_path / "saved.zip")
        add_people(store, ["zed"])
        (photo,) = faces.of(store, ["zed"])
    restore(tmp_path / "saved.zip", data)
    with Store(data) as store:
        consent.add(store, NewPerson(again_as, "form"))
        faces.add(store, faces.StoredFace(again_as, photo.digest if again_as != "zed" else "another", 1, photo.crop))
        erasure.erase(store, [again_as])
        upkeep.scrub_if_due(store)
    assert not (data / "set-aside-1").exists()


@pytest.mark.parametrize("order", [("down", "up"), ("up", "down", "up")])
def test_a_door_on_a_stick_sends_its_hits_again_to_a_hub_on_a_new_machine(data, order, tmp_path):
    join(data, north := tmp_path / "north", "https://hub.invalid")

    def carry(*ways):
        for way in ways:
            (file := tmp_path / "stick").unlink(missing_ok=True)
            with Store(data) as hub, Store(north) as door:
                if way == "up":
                    stick.export_hits(door, file, [])
                    hub_stick.import_hits(hub, file, Settings())
                else:
                    hub_stick.export_gallery(hub, "north", file, Default().version)
                    stick.import_gallery(door, file, Default())

    carry("down")
    with Store(data) as hub:
        backup.save(hub, tmp_path / "hub.zip")
        consent.withdraw(hub, "plum")
    record(north, "blue")
    carry("up", "down")
    shutil.rmtree(data)
    restore(tmp_path / "hub.zip", data)
    record(north, "green")
    carry(order[0])
    with Store(north) as door:
        assert not people.find(door, "plum")
    carry(*order[1:], "down")
    with Store(data) as hub, Store(north) as door:
        assert (seen(hub), people.require(hub, "plum").consent_state) == (["blue", "green"], "withdrawn")
        assert door.db.count("outbox") == 0
