"""Real processes over loopback, and what goes wrong between them."""

import json
import random
import shutil
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from crowds import add_hits, add_people, record
from fanlight.core.certificates import certificate_and_key
from fanlight.core.errors import SyncError
from fanlight.core.settings import Settings
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync.client import Client
from postgres import add_settings, on_both_databases, open_store
from services import STAGED_DOOR, Process, Visitor, free_port, join
from support import ENROLLED, Cli, eventually

pytestmark = on_both_databases


def count(cli, table):
    with open_store(cli.data) as store:
        return store.db.count(table)


def hit_ids(cli):
    with open_store(cli.data) as store:
        return sorted(store.db.column("select id from hits"))


@pytest.fixture
def served(cli):
    with Process(cli, "hub", "--port", free_port()) as hub:
        yield hub


@pytest.fixture
def north(cli, served, tmp_path):
    join(cli.data, tmp_path / "north", served.url)
    door = Cli(tmp_path / "north")
    door("hub", "sync")
    return door


@contextmanager
def in_between(door, answer):
    """The door calls a server of the test's own. `answer` gets a function that asks the real hub."""
    real = link.require(door.data)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Authorization": self.headers["Authorization"]}
            if reply := answer(
                lambda: httpx.post(real.url + self.path, content=body, headers=headers, trust_env=False)
            ):
                self.send_response(reply[0])
                self.end_headers()
                self.wfile.write(reply[1])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with (
                Client(replace(real, url=f"http://127.0.0.1:{server.server_port}"), timeout=2) as client,
                Store(door.data) as store,
            ):
                yield lambda: client.send_hits(store)
        finally:
            server.shutdown()


def test_a_door_joins_over_tls_names_the_hub_s_people_and_shows_on_the_fleet_page(cli, new_cli, clip):
    add_settings(cli.data, "[page]\ntls = true")
    with Process(cli, "hub", "--port", 0) as hub, Visitor(hub.url, verify=False) as admin:
        admin.get(hub.link)
        invitation = cli("hub", "doors", "add", "North gate").stdout
        new_cli("hub", "join", typed=f"{invitation[:70]}\r\n{invitation[70:]}")
        new_cli("hub", "sync")
        assert [passage["person"] for passage in new_cli.lines("run", "--source", clip, "--no-web")] == ["amber", None]
        assert [(hit["person"], hit["door"]) for hit in cli.lines("hits", "list")] == [("amber", "North gate")]
        (door,) = admin.get("/api/v1/doors").json()["doors"]
        assert (door["version"], door["up_to_date"], door["silent"]) == ("0.1.0", True, False)
        assert all(words in admin.get("/").text for words in ("North gate", "amber", "Strangers <b>1"))
        assert hub.end() == 0


def test_another_certificate_is_not_trusted(cli, tmp_path):
    add_settings(cli.data, "[page]\ntls = true")
    with Process(cli, "hub", "--port", 0) as hub:
        real = join(cli.data, tmp_path / "north", hub.url)
        other = certificate_and_key(tmp_path, Settings().page)[0].read_text()
        for certificate in (other, None):
            with (
                Client(replace(real, certificate=certificate)) as client,
                pytest.raises(SyncError, match="certificate"),
            ):
                client.greet()


def test_plain_http_beyond_this_machine_and_half_an_invitation_are_refused(cli, new_cli):
    assert "https://" in cli.failure("hub", "doors", "add", "north", "--url", "http://hub.example.org")
    invitation = cli("hub", "doors", "add", "north", "--url", "https://hub.example.org").stdout
    assert "not a whole invitation" in new_cli("hub", "join", typed=invitation[:-30], status=1).stderr


def test_a_wrong_or_revoked_token_moves_nothing_and_a_new_one_mends_it(cli, served, north):
    record(north.data, "blue")
    with Client(replace(link.require(north.data), token="wrong")) as client, pytest.raises(SyncError, match="token"):
        client.greet()
    cli("hub", "doors", "revoke", "north")
    assert "has revoked this door" in north.failure("hub", "sync")
    assert (count(cli, "hits"), north.lines("hub", "status")[0]["waiting"]) == (0, 1)
    join(cli.data, north.data, served.url)
    assert north.lines("hub", "sync")[0]["sent"] == 1


def test_a_slow_hub_garbage_and_a_lost_reply_lose_and_double_nothing(cli, north):
    record(north.data, "blue")
    stale_receipt = json.dumps({"stamp": "0" * 32}).encode()
    for answer, cause, stored in (
        (lambda _: time.sleep(2.5), "in time", 0),
        (lambda _: (200, b"<html>Log in to the Wi-Fi</html>"), "makes no sense", 0),
        (lambda _: (200, b"{}"), "makes no sense", 0),
        (lambda _: (200, stale_receipt), "makes no sense", 0),
        (lambda _: (502, b""), "status 502", 0),
        (lambda ask: ask() and None, "Cannot reach|in time", 1),
        (lambda ask: (200, ask().content[:-3]), "makes no sense|in time", 1),
    ):
        with in_between(north, answer) as send, pytest.raises(SyncError, match=cause):
            send()
        assert (count(north, "outbox"), eventually(lambda stored=stored: count(cli, "hits") == stored)) == (1, True)
    north("hub", "sync")
    assert (hit_ids(cli), count(north, "outbox")) == (hit_ids(north), 0)


def test_a_running_door_rides_out_an_outage_and_either_side_being_killed_mid_batch(cli, served, north, tmp_path):
    served.kill()
    with Store(north.data) as store:
        made = add_hits(store, ENROLLED, 12_000, thumbnails=2000)
    (north.data / "settings.toml").write_text("[sync]\nevery_seconds = 0.2")
    chance, at_kills = random.Random(0), []
    with Process(north, "--no-web", program=STAGED_DOOR) as door:
        eventually(lambda: "Cannot reach the hub" in door.log)
        served.start()
        for victim in (served, door, served, door):
            before = count(cli, "hits")
            eventually(lambda before=before: count(cli, "hits") > before, pause=0.005)
            time.sleep(chance.uniform(0, 0.03))
            victim.kill()
            at_kills.append(count(cli, "hits"))
            victim.start()
        eventually(lambda: not count(north, "outbox"))
    assert at_kills[1] < len(made)
    assert hit_ids(cli) == sorted(made)


def test_a_door_that_falls_silent_raises_an_alert_that_ends_when_it_is_back(cli, tmp_path):
    add_settings(cli.data, "[hub]\nsilent_minutes = 0.03")
    with Process(cli, "hub", "--port", 0) as hub, Visitor(hub.url) as admin:
        admin.get(hub.link)
        joined = join(cli.data, tmp_path / "north", hub.url)
        eventually(lambda: "door north has fallen silent" in hub.log)
        assert "Silent: north" in admin.get("/").text
        assert 'fanlight_check_ok{check="doors"} 0.0' in admin.get("/metrics").text
        with Client(joined) as client:
            eventually(lambda: client.greet() or "door north is back" in hub.log)


@pytest.mark.parametrize("how", ["by the command", "on a new machine"])
def test_a_restored_hub_is_noticed_gets_its_hits_again_and_brings_nobody_back(
    request, database, cli, served, north, tmp_path, how
):
    record(north.data, "plum")
    north("hub", "sync")
    cli("backup", backup := tmp_path / "hub.zip")
    assert "stop it first" in cli.failure("restore", backup)
    cli("people", "erase", "blue", "--yes")
    record(north.data, "green")
    north("hub", "sync")
    served.kill()
    if how == "on a new machine":
        shutil.rmtree(cli.data)
        if database == "postgres":
            add_settings(cli.data, f"hub.database = '{request.getfixturevalue('postgres').new_database()}'")
    assert cli.lines("restore", backup)[0]["kept_erasures"] == (how == "by the command")
    assert (count(cli, "hits"), count(cli, "people")) == ((2, 4) if how == "by the command" else (1, 5))
    with open_store(cli.data) as store:  # its revision passes the door's again
        add_people(store, ["new-1", "new-2"])
    assert served.start().url
    north("hub", "sync")
    assert "restored from a backup" in served.log
    for side in (cli, north):
        assert [person["id"] for person in side.lines("people", "list")] == [
            "amber",
            "coral",
            "green",
            "new-1",
            "new-2",
            "plum",
        ]
        assert [hit["person"] for hit in side.lines("hits", "list")] == ["green", "plum"]


def test_a_hub_that_lost_only_hits_gets_them_again(cli, served, north, tmp_path):
    cli("backup", backup := tmp_path / "hub.zip")
    record(north.data, "green")
    north("hub", "sync")
    served.kill()
    cli("restore", backup)
    assert served.start().url
    north("hub", "sync")
    assert hit_ids(cli) == hit_ids(north) != []


def test_a_restore_renews_no_consent_and_no_token_that_has_ended(cli, tmp_path):
    join(cli.data, tmp_path / "north", "https://hub.invalid")
    cli("backup", backup := tmp_path / "hub.zip")
    (tmp_path / "roster.csv").write_text("id,consent\nblue,withdrawn\nplum,yes\n")
    cli("enroll", "--roster", tmp_path / "roster.csv", "--group", "Lab")
    assert cli.lines("people", "show", "plum")[0]["groups"] == ["everyone", "lab"]
    cli("hub", "doors", "revoke", "north")
    cli("restore", backup)
    assert [person["id"] for person in cli.lines("people", "list", "--expired")] == ["blue"]
    assert cli.lines("hub", "doors", "list")[0]["revoked"]


def test_a_bad_backup_changes_nothing(cli, tmp_path):
    cli("backup", backup := tmp_path / "hub.zip")
    assert "exists" in cli.failure("backup", backup)
    backup.write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in cli.failure("restore", backup)
    assert (count(cli, "people"), list(cli.data.glob("set-aside*"))) == (5, [])


def test_a_damaged_link_stops_only_the_sync(north, clip):
    (north.data / "hub.json").write_text("{")
    done = north("run", "--source", clip, "--port", 0, "--json")
    assert ("join the hub again" in done.stderr, "amber" in done.stdout) == (True, True)


def test_a_damaged_database_is_set_aside_and_the_gallery_comes_back(north):
    (north.data / "fanlight.db").write_bytes(b"scrambled" * 999)
    with Process(north, "--no-web", program=STAGED_DOOR) as door:
        eventually(lambda: "set aside" in door.log)
        eventually(lambda: count(north, "people") == 5)
    assert (north.data / "set-aside-1/fanlight.db").read_bytes() == b"scrambled" * 999


def test_a_damaged_door_still_sends_the_hits_that_were_waiting(cli, north):
    record(north.data, "green")
    waiting = hit_ids(north)
    (north.data / "damaged").touch()
    with Process(north, "--no-web", program=STAGED_DOOR):
        eventually(lambda: hit_ids(cli) == waiting)
        eventually(lambda: [person["photos"] for person in north.lines("people", "list")] == [1] * 5)
    assert hit_ids(north) == waiting != []
