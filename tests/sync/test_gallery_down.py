import datetime
import random

import pytest

from crowds import SetClock, add_people, crop, record
from fanlight.core.clock import DAY
from fanlight.core.errors import RecordError
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import erasure
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import Default, ProjectedClassic
from fanlight.hub import feed
from fanlight.store import doors, people, upkeep
from fanlight.store.groups import assign, of
from fanlight.sync import apply_changes, joining, uploads, wire
from fanlight.sync.service import gallery_check
from postgres import on_both_databases
from support import ENROLLED, Cli, save, stored_bytes

pytestmark = on_both_databases


def named(store, role, **settings):
    gallery = Gallery(store, Settings(**settings))
    return gallery.match(gallery.matcher.probe(crop(role))).person


def next_page(hub, door):
    ask = wire.ChangesRequest(stamp=uploads.stamp(), cursor=apply_changes.cursor(door.store), model=Default().version)
    page = feed.page(hub, doors.require(hub, door.client.link.door), ask)
    apply_changes.take(
        door.store, wire.Changes.model_validate_json(page.model_dump_json()), Default(), door.store.clock.now()
    )
    return page


def test_a_door_names_the_hub_s_people_with_the_same_model_or_another(door, new_door):
    other = new_door("south")
    other.sync(ProjectedClassic())
    assert other.store.db.count("templates", "model like 'classic-projected:%'") == 5
    assert named(door.store, "green") == named(other.store, "green", matcher="classic-projected") == "green"


def test_a_door_hears_only_of_its_groups(hub, new_door):
    add_people(hub, ["lab-1"], groups=("lab",))
    lab, main = new_door("lab", groups=["Lab"]), new_door("main")
    heard = next_page(hub, lab)
    assert ([person.id for person in heard.people], heard.left) == (["lab-1"], [])
    main.sync()
    assign(hub, "blue", ["lab"])
    lab.sync(), main.sync()
    assert (lab.people, "blue" in main.people, "lab-1" in main.people) == (["blue", "lab-1"], False, False)
    doors.set_groups(hub, "lab", [])
    lab.sync()
    assert lab.people == main.people


def test_pages_are_resumed_and_applied_only_when_all_have_come(hub, door, monkeypatch):
    monkeypatch.setattr(feed, "PAGE_PHOTOS", 4)
    people.rename(hub, "blue", "id", "navy")
    add_people(hub, [f"p{number}" for number in range(10)])
    assert next_page(hub, door).more
    erasure.erase(hub, ["p0"])
    assert [person.id for person in next_page(hub, door).people] == ["p3", "p4", "p5", "p6"]
    assert door.people == ENROLLED
    door.sync()
    assert door.people == people.ids(hub)


def test_erasure_and_expiry_reach_the_door_and_a_late_hit_is_dropped(hub, door):
    people.rename(hub, "blue", "name", "Unmistakable Name")
    door.sync()
    record(door.store, "blue")
    erasure.erase(hub, ["blue"])
    people.change(hub, "green", "ended", expires=str(datetime.date.today() - datetime.timedelta(1)))
    door.client.send_hits(door.store)
    door.sync()
    upkeep.scrub_if_due(door.store)
    assert (hub.db.count("hits"), door.store.db.count("hits"), door.store.db.count("outbox")) == (0, 0, 0)
    assert (named(door.store, "blue"), named(door.store, "green")) == (None, None)
    assert b"Unmistakable" not in stored_bytes(door.store.folder)


def test_someone_enrolled_at_the_door_stays_there_and_the_hub_s_cannot_be_changed(hub, door, tmp_path):
    cli = Cli(door.store.folder)
    assert "stays here" in cli("enroll", save(tmp_path / "teal.jpg", id_photo("teal")), "--consent", "form").stderr
    record(door.store, "teal")
    doors.set_groups(hub, "north", ["everyone", "lab"])  # so that the whole gallery comes afresh
    door.sync()
    assert (named(door.store, "teal"), named(hub, "teal"), hub.db.count("hits")) == ("teal", None, 0)
    for change in (lambda: erasure.erase(door.store, ["blue"]), lambda: people.rename(door.store, "blue", "name", "x")):
        with pytest.raises(RecordError, match="comes from the hub"):
            change()
    assert (joining.leave(door.store, lose_hits=False), door.people) == (5, ["teal"])


def test_a_local_person_with_a_hub_person_s_id_is_taken_over_only_if_the_face_is_the_same(hub, new_door, tmp_path):
    cli = Cli(tmp_path / "north")
    photos = save(tmp_path / "blue.png", id_photo("blue")), save(tmp_path / "plum.png", id_photo("teal"))
    cli("enroll", *photos, "--consent", "form")
    for person in ("blue", "plum"):
        record(cli.data, person)
    (door := new_door()).sync()
    assert [named(door.store, role)[:11] for role in ("blue", "plum", "teal")] == ["blue", "plum", "plum (local"]
    erasure.erase(hub, ["blue", "plum"])
    door.sync()
    assert [hit["person"][:11] for hit in cli.lines("hits", "list")] == ["plum (local"]


def test_a_gallery_that_is_too_old_names_nobody_and_says_so(new_door, tmp_path):
    door = new_door(clock=(clock := SetClock(tmp_path)))
    door.sync()
    clock.passed, clock.error = 13 * DAY, 400 * DAY
    assert named(door.store, "blue") == "blue"
    clock.passed = 15 * DAY
    assert named(door.store, "blue") is None
    assert "15 days old, so nobody is named" in gallery_check(Gallery(door.store, Settings())).text
    door.sync()
    assert named(door.store, "blue") == "blue"


def test_a_door_can_erase_nobody(hub, door):
    uid = people.require(hub, "blue").uid
    door.client._call("hits", wire.Upload(stamp=uploads.stamp(), erased={uid: "0" * 32}), wire.Receipt)
    assert hub.db.count("people") == 5


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_in_any_pages_the_door_has_what_the_hub_has_for_it(hub, new_door, monkeypatch, seed):
    monkeypatch.setattr(feed, "PAGE_PHOTOS", 2)
    chance, door, groups = random.Random(seed), new_door(), ["everyone", "lab", "hall"]

    def regroup(setter, name):
        setter(hub, name, chance.sample(groups, chance.randint(1, 2)))

    def swap(one, other):
        for old, new in ((one, "between"), (other, one), ("between", other)):
            people.rename(hub, old, "id", new)

    def erase_photo(person):
        for (face,) in hub.db.rows("select id from faces where person = ? limit 1", [person]):
            erasure.erase_photo(hub, person, face)

    changes = [
        lambda *_: add_people(hub, [f"p{chance.randrange(10**9)}"], (chance.choice(groups),)),
        lambda one, _: add_people(hub, [one]),
        lambda one, _: hub.db.count("people") > 3 and erasure.erase(hub, [one]),
        lambda one, _: regroup(assign, one),
        lambda *_: chance.random() < 0.3 and regroup(doors.set_groups, "north"),
        lambda one, _: erase_photo(one),
        swap,
        *[lambda *_: next_page(hub, door)] * 4,
    ]
    held = (
        "select people.id, name, people.uid, faces.uid from people left join faces on person = people.id order by 1, 4"
    )
    for _ in range(4):
        for _ in range(25):
            chance.choice(changes)(*chance.sample(people.ids(hub), 2))
        door.sync()
        taken = set(doors.require(hub, "north").groups)
        meant = [row for row in hub.db.rows(held) if taken & set(of(hub, people.require(hub, row[0])))]
        assert door.store.db.rows(held) == meant
        assert door.store.db.count("templates") == 2 * door.store.db.count("faces")


def test_a_garbled_template_from_the_hub_is_made_anew(hub, new_door):
    hub.db.execute("update templates set vector = ? where id = 1", [b"\x7f" * 1536])
    (door := new_door()).sync()
    assert Gallery(door.store, Settings()).people == 5
