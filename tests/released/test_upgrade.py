"""What the first release stored opens whole, and its doors go on syncing."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from crowds import SetClock, record
from fanlight.agent.start import start
from fanlight.core.clock import DAY
from fanlight.core.settings import Settings
from fanlight.gallery import erasure
from fanlight.store import accounts, damage, migrations
from fanlight.store.database import Store
from fanlight.sync import link
from first_release import FILES, data_folder, released_cli
from postgres import move, on_both_databases
from services import PASSWORD, Process

STATES = {"amber": "given", "blue": "given", "coral": "withdrawn", "green": "given", "plum": "withdrawn"}
KEPT = {
    "people": "uid, id, name, expires, from_hub",
    "faces": "uid, person, digest, crop",
    "hits": "id, person, time, score, sequence, door",
    "thumbnails": "hit, jpeg",
    "counts": "quarter_hour, door, named, strangers",
    "memberships": "person, name, current",
    "accounts": "name, role, password_hash",
    "doors": "name, token_hash, bundle_key",
    "outbox": "destination, kind, record",
}


def rows(folder, tables=KEPT):
    with closing(sqlite3.connect(folder / "fanlight.db")) as db:
        return {table: sorted(db.execute(f"select {KEPT[table]} from {table}")) for table in tables}


def states(cli):
    return {person["id"]: person["consent_state"] for person in cli.lines("people", "list")}


@pytest.fixture
def hub(tmp_path):
    return data_folder("hub", tmp_path / "hub")


@pytest.fixture
def door(tmp_path):
    return data_folder("door", tmp_path / "door")


def test_steps_run_in_the_order_of_their_numbers():
    modules = [step.__module__.rpartition(".")[2] for step in migrations.later_steps.values()]
    numbers = [re.fullmatch(r"m(\d{3})_\w+", module)[1] for module in dict.fromkeys(modules)]
    assert numbers == sorted(set(numbers))


def test_data_folders_open_whole_and_nothing_is_deleted_later_either(hub, door, tmp_path):
    for side, hits in ((hub, 3), (door, 5)):
        before = rows(side.data)
        assert len(side.lines("hits", "list")) == len(before["hits"]) == hits
        with Store(side.data, clock := SetClock(tmp_path)) as store:
            clock.passed = 100 * DAY
            erasure.delete_withdrawn_faces(store)
        assert rows(side.data) == before
    with Store(hub.data) as store:
        assert accounts.verify(store, "admin", PASSWORD)


def test_refusals_become_withdrawals_and_doubtful_wordings_are_listed(hub, id_photos):
    assert states(hub) == STATES
    named = [line["faces"][0]["person"] for line in hub.lines("search", *sorted(id_photos.iterdir()))]
    assert named == ["amber", "blue", None, "green", None]
    assert [each["id"] for each in hub.lines("people", "review")] == ["blue", "coral", "plum"]
    assert [each["state"] for each in hub.lines("people", "show", "plum")[0]["consent_history"]] == [
        "given",
        "withdrawn",
    ]
    hub("people", "review", "--accept", "form signed")
    hub.failure("people", "review", "--accept", "Parent said no")
    assert hub.lines("people", "withdraw", "coral")[0]["delete_faces_at"]
    hub("people", "consent", "plum", "a new form")
    assert hub.lines("people", "review") == []
    assert hub.lines("search", id_photos / "plum.jpg")[0]["faces"][0]["person"] == "plum"


def test_a_backup_restores_on_a_new_machine(new_cli):
    new_cli("restore", FILES / "backup.zip")
    assert states(new_cli) == STATES | {"plum": "given"}
    assert len(new_cli.lines("hits", "list")) == len(rows(new_cli.data)["thumbnails"]) == 3


def test_a_backup_restores_over_a_folder_that_was_never_upgraded(hub):
    (restored,) = hub.lines("restore", FILES / "backup.zip")
    assert (restored["kept_erasures"], restored["kept_hits"], states(hub)) == (True, True, STATES)


def test_a_damaged_door_that_was_never_upgraded_keeps_all_that_can_be_read(door):
    tables = KEPT.keys() - {"faces"}
    before = rows(door.data, tables)
    (door.data / damage.MARK).touch()
    assert start(door.data, Settings()).gallery.people == 1, "its own person; the hub sends the others' photos again"
    assert rows(door.data, tables) == before
    assert states(door) == STATES | {"plum": "given", "teal": "given"}


def test_bundles_are_taken(hub, door):
    assert hub.lines("gallery", "import", FILES / "hits.bundle") == [{"door": "north", "hits": 4, "refused": 0}]
    assert [hit["person"] for hit in hub.lines("hits", "list")] == ["green", "plum", "blue", "amber"]
    door("gallery", "import", FILES / "gallery.bundle")
    assert door.lines("people", "show", "amber")[0]["name"] == "Amber coat"
    assert door.lines("hub", "status")[0]["waiting"] == 1
    assert [each["id"] for each in door.lines("people", "list", "--expired")] == ["coral", "plum"]


@on_both_databases
def test_a_released_door_syncs_with_the_new_hub_and_drops_whoever_withdraws(request, database, hub, door, tmp_path):
    if database == "postgres":
        move(hub.data, request.getfixturevalue("postgres").new_database())
    old = released_cli(door.data, tmp_path / "code")
    hub.environment["TZ"], old.environment["TZ"] = "Pacific/Kiritimati", "Pacific/Pago_Pago"
    hub("people", "withdraw", "blue")
    with Process(hub, "hub", "--port", 0) as served:
        link.write(door.data, replace(link.require(door.data), url=served.url))
        assert old.lines("hub", "sync")[0]["waiting"] == 0
    assert [person["id"] for person in old.lines("people", "list")] == ["amber", "green", "teal"]
    assert len(rows(door.data)["faces"]) == 3
    assert "green" in [hit["person"] for hit in hub.lines("hits", "list")]


def test_a_rollback_keeps_the_hits_and_a_later_upgrade_the_withdrawals(hub, tmp_path):
    old = released_cli(hub.data, tmp_path / "code")
    old("backup", tmp_path / "before.zip")
    record(hub.data, "amber")
    hub("people", "withdraw", "blue")
    assert old.lines("restore", tmp_path / "before.zip")[0]["kept_hits"]
    assert len(old.lines("hits", "list")) == 4
    assert states(hub) == STATES | {"blue": "withdrawn"}
