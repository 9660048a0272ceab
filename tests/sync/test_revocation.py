"""Tokens that end: who erases, who must not, and whose data a door held."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from crowds import add_people, record
from fanlight.core.errors import SyncError, TokenError
from fanlight.core.settings import Settings
from fanlight.gallery import consent, erasure
from fanlight.gallery.matchers import Default
from fanlight.hub import door_status, invitations, machines, tokens
from fanlight.hub import stick as hub_stick
from fanlight.store import doors, groups, outbox, people, state
from fanlight.store.database import Store
from fanlight.sync import joining, link, stick
from fanlight.sync.client import Client
from fanlight.sync.uplink import Uplink
from first_release import released_cli
from postgres import on_both_databases, on_postgres, open_store
from support import ENROLLED, Cli, stored_bytes


def invite(hub, name="north"):
    return invitations.invite(hub, name, (), hub.url, Settings().page)


def sync(store):
    with Client(link.require(store.folder)) as client:
        client.take_gallery(store, Default())
        return client.send_hits(store)


def states(hub, name="north"):
    return [machine.state for machine in machines.of(hub, doors.require(hub, name))]


def sent(hub, machine=None, name="north"):
    door = doors.require(hub, name)
    found = machines.people_sent(hub, door, machines.chosen(hub, door, machine))
    assert (found.total, found.still_held) == (len(found.people), sum(each.still_held for each in found.people))
    return {person.id: person.still_held for person in found.people}


def last_sync(store):
    return Uplink(Settings().sync, Default(), lambda _: []).checks(store)[0]


@on_both_databases
def test_a_revoked_door_erases_the_hub_s_people_keeps_its_own_and_says_so(hub, door):
    people.rename(hub, "blue", "name", "Unmistakable Name")
    people.rename(hub, "blue", "id", "Unmistakable-1")
    door.sync()
    add_people(door.store, ["local"])
    record(door.store, "Unmistakable-1")
    tokens.revoke(hub, "north")
    assert door_status.listing(hub, Settings())[0].unerased
    with pytest.raises(TokenError, match="has revoked this door"):
        door.sync()
    assert door.people == ["local"]
    assert [door.store.db.count(table) for table in ("faces", "hits", "thumbnails")] == [1, 0, 0]
    assert b"Unmistakable" not in stored_bytes(door.store.folder)
    assert (states(hub), door_status.listing(hub, Settings())[0].unerased) == (["erased"], False)
    assert (last_sync(door.store).ok, joining.status(door.store).revoked) == (False, True)

    joining.join(door.store, invite(hub))
    assert (sync(door.store), door.people, states(hub)) == (1, sorted([*people.ids(hub), "local"]), ["in use"])


def test_a_token_that_is_unknown_or_only_replaced_erases_nothing(hub, door):
    with Client(replace(door.client.link, token="unknown")) as client, pytest.raises(TokenError, match="wrong"):
        client.take_gallery(door.store, Default())
    invite(hub)
    with pytest.raises(TokenError, match="newer invitation"):
        door.sync()
    assert (door.people, states(hub)) == (ENROLLED, ["replaced"])


def test_a_hub_restored_from_before_a_door_joined_again_does_not_have_it_erase(cli, hub, door, tmp_path):
    tokens.revoke(hub, "north")
    cli("backup", backup := tmp_path / "hub.zip")
    joining.join(door.store, invite(hub))
    sync(door.store)
    (restored := Cli(tmp_path / "restored"))("restore", backup)
    with Store(restored.data) as store, pytest.raises(TokenError, match="wrong"):
        tokens.caller(store, link.require(door.store.folder).token)


def test_a_revoked_door_takes_nothing_from_a_hub_that_has_forgotten(hub, door):
    before = doors.require(hub, "north")
    tokens.revoke(hub, "north")
    for _ in range(2):
        with pytest.raises(TokenError, match="revoked"):
            door.sync()
        doors.save(hub, before)
    assert door.people == []


@on_both_databases
def test_a_card_that_was_replaced_erases_once_its_successor_has_joined(hub, door, new_door, tmp_path):
    new_door(folder=tmp_path / "new card").sync()
    assert states(hub) == ["revoked", "in use"]
    with pytest.raises(TokenError, match="revoked"):
        door.sync()
    assert (door.people, states(hub)) == ([], ["erased", "in use"])


@on_both_databases
def test_an_invitation_joins_one_machine(hub, tmp_path):
    invited = invite(hub)
    with Store(tmp_path / "first") as first, Store(tmp_path / "second") as second:
        for store in (first, second):
            joining.join(store, invited)
        sync(first)
        record(first, "blue")
        sync(first)
        for intruder in (link.require(second.folder), invited):
            with Client(intruder) as client, pytest.raises(TokenError, match="Another machine"):
                client.take_gallery(second, Default())
        assert (people.count(second), state.RESTORED_AT.get(hub)) == (0, None)
        joining.leave(first, lose_hits=False)
        joining.join(first, invited)
        sync(first)
        assert people.ids(first) == ENROLLED


@on_postgres
def test_of_machines_that_call_at_once_one_gets_the_invitation(hub, tmp_path):
    invited, start = invite(hub), threading.Barrier(6)

    def is_let_in(number):
        with open_store(hub.folder) as store, suppress(TokenError):
            door = doors.require(store, "north")
            start.wait()
            return tokens.admit(store, door, f"machine {number}").uid == invited.uid
        return False

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(is_let_in, range(6))) == 1


@on_postgres
def test_a_door_joins_syncs_and_erases_while_another_writer_has_the_turn(hub, new_door, tmp_path):
    old = new_door()
    old.sync()
    record(old.store, None)
    old.sync()
    new = new_door(folder=tmp_path / "new card")
    with hub.writing():
        new.sync()
        record(new.store, "blue", expression="sad")
        assert new.sync() == 1
        with pytest.raises(TokenError):
            old.sync()
    assert (states(hub), hub.db.count("count_shares")) == (["erased", "in use"], 1)


def test_joining_with_a_used_invitation_fails_at_once_and_changes_nothing(hub, new_cli, tmp_path):
    invitation = invite(hub).as_invitation()
    new_cli("hub", "join", typed=invitation)
    assert "Another machine" in Cli(tmp_path / "second")("hub", "join", typed=invitation, status=1).stderr
    assert not link.has_hub(tmp_path / "second")


def test_by_stick_an_invitation_joins_one_machine_and_a_revoked_door_erases(hub, tmp_path):
    invited, files = invite(hub), (tmp_path / f"{number}.bundle" for number in range(9))

    def down(store):
        hub_stick.export_gallery(hub, "north", file := next(files), Default().version, Settings())
        stick.import_gallery(store, file, Default())

    def up(store):
        stick.export_hits(store, file := next(files), [])
        hub_stick.import_hits(hub, file, Settings())

    with Store(tmp_path / "first") as first, Store(tmp_path / "second") as second:
        for store in (first, second):
            joining.join(store, invited)
        down(first), up(first)
        with pytest.raises(SyncError, match="second machine"):
            up(second)
        with pytest.raises(SyncError, match="Another machine"):
            down(second)
        assert (last_sync(first).ok, door_status.listing(hub, Settings())[0].state) == (True, "by stick")
        tokens.revoke(hub, "north")
        down(first)
        assert (people.count(first), last_sync(first).ok, states(hub)) == (0, False, ["revoked"])
        with pytest.raises(SyncError, match="no newer"):
            stick.import_gallery(first, tmp_path / "0.bundle", Default())
        with pytest.raises(SyncError, match="revoked.*noted"):
            up(first)
    assert states(hub) == ["erased"]


def test_a_stick_fed_door_that_the_hub_refuses_shows_it(hub, door):
    state.BY_STICK.set(door.store, True)
    uplink = Uplink(Settings().sync, Default(), lambda _: [])
    invited = invite(hub)
    uplink.worker._try(lambda: door.store)
    assert (uplink.checks(door.store)[0].ok, "newer invitation" in uplink.checks(door.store)[0].text) == (False, True)
    joining.join(door.store, invited)
    assert "has joined again" in uplink.checks(door.store)[0].text
    uplink.worker._try(lambda: door.store)
    assert (uplink.checks(door.store)[0].ok, door_status.listing(hub, Settings())[0].faults) == (True, [])


def test_a_door_on_the_first_release_joins_syncs_and_erases_when_revoked(hub, tmp_path):
    old = released_cli(tmp_path / "old", tmp_path / "code")
    old("hub", "join", typed=invite(hub).as_invitation())
    old("hub", "sync")
    (status,) = door_status.listing(hub, Settings())
    assert (status.earlier_release, status.settings, status.state) == (True, "unsupported", "unknown")
    shutil.copytree(old.data, upgraded := tmp_path / "upgraded")
    with Store(upgraded) as store:
        sync(store)
        assert (people.ids(store), outbox.backlog(store, outbox.HUB).waiting) == (ENROLLED, 0)
    tokens.revoke(hub, "north")
    assert "revoked" in old.failure("hub", "sync")
    assert (old.lines("people", "list"), states(hub)) == ([], ["erased"])


def test_a_door_that_is_rolled_back_goes_on_syncing_and_erases_by_stick(hub, door, tmp_path):
    old = released_cli(tmp_path / "old", tmp_path / "code")
    old.data.mkdir()
    shutil.copy(door.store.folder / link.FILE, old.data)
    assert old.lines("hub", "sync")[0]["revision"]
    tokens.revoke(hub, "north")
    hub_stick.export_gallery(hub, "north", tmp_path / "stick", Default().version)
    assert old.lines("gallery", "import", tmp_path / "stick") == [{"people": 0}]


@on_both_databases
def test_the_hub_lists_whom_a_door_was_sent_and_whom_it_may_still_hold(hub, new_door):
    add_people(hub, ["left-before", "lab-1", "moves", "withdraws", "erased"], groups=("lab",))
    groups.assign(hub, "left-before", ["hall"])
    consent.add(hub, consent.NewPerson("never-agreed", None, groups=("lab",)))
    door = new_door(groups=["lab"])
    assert sent(hub) == {}
    door.sync()
    groups.assign(hub, "moves", ["office"])
    door.sync()
    assert sent(hub) == {"erased": True, "lab-1": True, "moves": False, "withdraws": True}

    consent.withdraw(hub, "withdraws", "no")
    erasure.erase(hub, ["erased"])
    add_people(hub, ["never-synced"], groups=("lab",))
    tokens.revoke(hub, "north")
    add_people(hub, ["after"], groups=("lab",))
    assert sent(hub) == {"lab-1": True, "moves": False, "withdraws": True}
    assert machines.of(hub, doors.require(hub, "north"))[0].erasures_unheard

    doors.set_groups(hub, "north", ["hall"])
    new_door(folder=door.store.folder.with_name("new card")).sync()
    assert (sent(hub, 1).keys(), sent(hub, 2)) == ({"lab-1", "moves", "withdraws"}, {"left-before": True})
    with pytest.raises(TokenError):
        door.sync()
    assert sent(hub) == {"lab-1": False, "left-before": True, "moves": False, "withdraws": False}


def test_a_machine_that_joins_again_is_still_known_to_hold_its_people(hub, door):
    joining.join(door.store, invite(hub))
    sync(door.store)
    assert (states(hub), sent(hub)) == (["in use"], dict.fromkeys(ENROLLED, True))
