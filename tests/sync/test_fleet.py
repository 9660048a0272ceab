"""Replacing, renaming and removing doors, and what the hub says of them."""

import time

import pytest

from college import College, StillClock, moment
from crowds import SetClock, record
from fanlight.agent.agent import Agent
from fanlight.agent.start import start
from fanlight.attendance.places import Places
from fanlight.capture.fake import FakeCamera
from fanlight.core.checks import Check
from fanlight.core.clock import HOUR
from fanlight.core.errors import RecordError, TokenError
from fanlight.core.settings import Settings
from fanlight.demo.stage import Walk, stage
from fanlight.gallery.matchers import Default
from fanlight.hub import door_changes, door_status, fleet, fleet_settings, invitations, machines, tokens
from fanlight.store import counts, doors, hit_search, state
from fanlight.store.damaged_database import schema
from fanlight.store.database import Store
from fanlight.store.postgres import close_pools
from fanlight.sync import joining, link, uploads
from first_release import data_folder
from postgres import on_both_databases, open_store
from services import join

WATCHING = [Check("Camera", True, "Working.")]


def totals(store):
    found = counts.passages(store, 0, 2**33)
    shown = store.db.value("select sum(passages) from expression_counts")
    return sum(each.named for each in found), sum(each.strangers for each in found), shown


def status(hub):
    return door_status.listing(hub, Settings(), removed_too=True)[0]


def doors_check(hub):
    return fleet.checks(hub, Settings())[0]


def rows_of(store, door):
    tables = [name for name, table in schema().items() if "door" in table.columns]
    return {table: count for table in tables if (count := store.db.count(table, "door = ?", [door]))}


@on_both_databases
def test_counts_add_up_over_replacement_cards_however_often_they_are_sent(hub, new_door, tmp_path):
    earlier, cards = time.time() - 2 * HOUR, []

    def count(card, named, strangers):
        for person in ["blue"] * named + [None] * strangers:
            record(card.store, person, earlier, expression="happy")
        card.sync()

    for number, (named, strangers) in enumerate([(4, 3), (1, 5), (2, 3)]):
        cards.append(card := new_door(folder=tmp_path / f"card {number}"))
        card.sync()
        count(card, named, strangers)
    assert totals(hub) == (7, 11, 18)
    for card in cards:  # each comes back, and sends everything again
        card = new_door(folder=card.store.folder)
        card.sync()
        assert state.RESTORED_AT.get(hub) is None
        uploads.start_over(card.store)
        card.sync()
        count(card, 1, 0)
    assert totals(hub) == (10, 11, 21)


@on_both_databases
def test_a_renamed_door_keeps_all_its_rows_and_learns_its_name(hub, door, new_door):
    record(door.store, "blue")
    fleet_settings.change(hub, Settings(), "north", {"place": "Hall", "direction": "out"})
    door.sync()
    before = rows_of(hub, "north")
    assert before.keys() >= {"hits", "counts", "door_settings", "door_places"}
    new_door("south")
    with pytest.raises(RecordError, match="already a door 'south'"):
        door_changes.rename(hub, Settings(), "north", "SOUTH")
    door_changes.rename(hub, Settings(), "north", "North gate")
    assert (rows_of(hub, "north"), rows_of(hub, "North gate")) == ({}, before)
    record(door.store, "plum")
    door.sync()
    assert [hit.door for hit in hit_search.find(hub, hit_search.HitFilter())] == ["North gate"] * 2
    assert link.require(door.store.folder).door == "North gate"
    position = Places(hub, Settings()).of("North gate", time.time())
    assert (position.place, position.direction, totals(hub)[0]) == ("Hall", "out", 2)


def test_a_door_that_was_a_place_of_its_own_name_stays_that_place_for_the_timetable(data):
    with Store(data, StillClock(moment("03-01 07:00"))) as hub:
        for name in ("Room 1", "typo"):
            invitations.invite(hub, name, (), "http://localhost", Settings().page)
        door_changes.rename(hub, Settings(), "typo", "Hall")
        College(hub, Settings()).with_classes()
        door_changes.rename(hub, Settings(), "Room 1", "pi-17")
        for when in ("02-01 09:00", "03-08 09:00"):
            assert [Places(hub, Settings()).of(door, moment(when)).place for door in ("pi-17", "Hall")] == [
                "Room 1",
                "Hall",
            ]


def test_the_doors_of_a_first_release_s_hub_are_taken_to_hold_their_groups(tmp_path):
    with Store(data_folder("hub", tmp_path / "hub").data) as hub:
        door = doors.require(hub, "north")
        sent = machines.people_sent(hub, door, machines.of(hub, door)).people
        assert [person.id for person in sent if person.still_held] == ["amber", "blue", "coral", "green", "plum"]


def test_a_door_that_missed_its_new_name_can_still_join_again(hub, door):
    door_changes.rename(hub, Settings(), "north", "gate")
    joined = joining.join(door.store, invitations.invite(hub, "gate", (), hub.url, Settings().page))
    assert joined.door == "gate"


@on_both_databases
def test_a_restore_undoes_no_rename_revocation_or_setting_and_doubles_no_count(cli, tmp_path):
    links = {name: join(cli.data, tmp_path / name, "http://localhost", name) for name in ("a", "b")}
    with open_store(cli.data) as hub:
        counts.take(hub, "a", [(7, 1, 2)], [])
        fleet_settings.change(hub, Settings(), None, {"liveness": False})
    cli("backup", backup := tmp_path / "hub.zip")
    with open_store(cli.data) as hub:
        for old, new in (("a", "between"), ("b", "a"), ("between", "b")):
            door_changes.rename(hub, Settings(), old, new)
        tokens.revoke(hub, "a", remove=True)
        fleet_settings.change(hub, Settings(), None, {"liveness": None, "expressions.enabled": False})

    close_pools()
    cli("restore", backup)
    with open_store(cli.data) as hub:
        assert (tokens.caller(hub, links["a"].token).name, tokens.caller(hub, links["b"].token).revoked) == ("b", True)
        assert (hub.db.column("select door from counts"), doors.require(hub, "a").removed) == (["b"], True)
        assert fleet_settings.for_door(hub, Settings(), "b") == {"expressions.enabled": False}


def test_a_removed_door_leaves_the_list_keeps_its_hits_and_erases(cli, hub, door):
    record(door.store, "blue")
    door.sync()
    cli("hub", "doors", "remove", "north")
    assert (cli.lines("hub", "doors", "list"), rows_of(hub, "north")["hits"]) == ([], 1)
    assert [(each["state"], each["revoked"]) for each in cli.lines("hub", "doors", "list", "--all")] == [
        ("removed", True)
    ]
    with pytest.raises(TokenError):
        door.sync()
    assert door.people == []
    assert [line["still_held"] for line in cli.lines("hub", "doors", "people", "north")] == [False] * 5
    cli("hub", "doors", "rename", "north", "old north")
    assert "Check its spelling" in cli("hub", "doors", "add", "north", "--url", hub.url, "--group", "evryone").stderr


@on_both_databases
def test_a_door_is_well_only_while_its_agent_says_that_its_camera_works(hub, new_door, tmp_path):
    hub.clock = clock = SetClock(tmp_path)
    door = new_door()

    def after(health):
        door.client.take_gallery(door.store, Default(), health)
        return status(hub).state, doors_check(hub).ok

    assert (status(hub).state, doors_check(hub).ok) == ("invited", False)
    assert after([]) == ("unknown", False)
    assert after([Check("Camera", False, "No frames.")]) == ("faulty", False)
    assert doors_check(hub).text == "Needing attention: north."
    assert after([*WATCHING, Check("Last sync", False, "Join with a new invitation.")]) == ("well", True)
    assert (status(hub).people, status(hub).up_to_date) == (5, True)
    doors.change(hub, "north", failing_since=time.time() - 100)
    assert status(hub).state == "faulty"
    assert after(WATCHING) == ("well", True)
    doors.set_groups(hub, "north", ["lab"])
    assert not status(hub).up_to_date
    clock.passed = 100
    assert status(hub).state == "unknown"
    clock.passed = 0
    invitations.invite(hub, "north", (), hub.url, Settings().page)
    assert (status(hub).state, status(hub).waiting, doors_check(hub).ok) == ("invited", None, False)


def test_a_door_that_exits_sends_its_last_counts_and_says_that_it_has_stopped(hub, door):
    camera = FakeCamera(lambda at: stage([Walk("olive", 0.5, 2.5)], at), seconds=3, rate=8, live=False)
    Agent(door.store.folder, Settings()).run(camera, lambda _: None)
    assert (totals(hub)[:2], status(hub).state, status(hub).waiting) == ((0, 1), "stopped", 0)


def test_a_salvaged_database_goes_on_with_its_series_of_counts(hub, door):

    record(door.store, None)
    door.sync()
    series, folder = state.COUNT_SERIES.get(door.store), door.store.folder
    (folder / "damaged").touch()
    start(folder, Settings())
    with Store(folder) as store:
        assert state.COUNT_SERIES.get(store) == series != ""
