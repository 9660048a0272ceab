"""What is particular to a hub on PostgreSQL: the move, several processes, and the database's own failures."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from crowds import add_people, record
from fanlight.core.errors import RateLimitError
from fanlight.core.settings_sources import load_settings
from fanlight.gallery import erasure
from fanlight.hub.hub import Hub
from fanlight.store import accounts, people
from fanlight.store.database import Store
from fanlight_web.app import create_app
from postgres import PASSWORD as DATABASE_PASSWORD
from postgres import Server, add_settings, move, on_postgres, open_store
from services import PASSWORD, Process, Visitor, free_port, join
from support import ENROLLED, Cli, eventually


def test_a_hub_moves_with_all_its_rows_and_its_door_does_not_notice(cli, postgres, tmp_path):
    add_settings(cli.data, "page.tls = true")
    north, port = Cli(tmp_path / "north"), free_port()
    questions = [("people", "show", "blue"), ("hits", "list"), ("hub", "doors", "list")]
    with Process(cli, "hub", "--port", port) as hub:
        join(cli.data, north.data, hub.url)
        north("hub", "sync")
        record(north.data, "blue")
        north("hub", "sync")
        add_settings(cli.data, f"hub.database = '{postgres.new_database()}'")
        assert "stop it first" in cli.failure("hub", "move-database")
    with Store(cli.data):
        before = [cli.lines(*question, "--settings", "/dev/null") for question in questions]
    assert "move-database" in cli.failure("people", "list")
    assert cli.lines("hub", "move-database") == [{"people": 5, "doors": 1, "hits": 1}]
    assert [cli.lines(*question) for question in questions] == before
    assert "hub.database is missing" in cli.failure("people", "erase", "blue", "--yes", "--settings", "/dev/null")

    (elsewhere := Cli(tmp_path / "another machine")).data.mkdir()
    shutil.copy(cli.data / "settings.toml", elsewhere.data)
    elsewhere("people", "erase", "plum", "--yes")
    record(north.data, "green")
    with Process(elsewhere, "hub", "--port", port) as hub:
        assert hub.url
        assert north.lines("hub", "sync")[0]["sent"] == 1
        assert "restored" not in hub.log
    assert [person["id"] for person in north.lines("people", "list")] == ENROLLED[:4]


def test_a_move_never_overwrites_another_hub(cli, postgres, enrolled_once, tmp_path):
    move(shutil.copytree(enrolled_once, tmp_path / "other"), url := postgres.new_database())
    add_settings(cli.data, f"hub.database = '{url}'")
    assert "not empty" in cli.failure("hub", "move-database")
    assert (cli.data / "fanlight.db").exists()


@pytest.mark.parametrize(
    ("password", "cause"),
    [("Wrong-s3cret", "password authentication failed"), ("s3cret@s3cret", "%40"), ("s3cret/1", "%2F")],
)
def test_no_error_shows_the_password(new_cli, postgres, password, cause):
    add_settings(new_cli.data, f"hub.database = '{postgres.url('postgres').replace(DATABASE_PASSWORD, password)}'")
    message = new_cli.failure("people", "list")
    assert (cause in message, "s3cret" in message) == (True, False)


@on_postgres
def test_a_change_that_commits_late_is_not_skipped(hub, door):
    """The erasure takes its revision first. Were the other change to commit before it, the door would pass it."""
    erased, go_on = threading.Event(), threading.Event()

    def erase_slowly():
        with open_store(hub.folder) as store, store.writing(exclusive=False):
            erasure.erase(store, ["blue"])
            erased.set()
            go_on.wait(60)

    def rename():
        with open_store(hub.folder) as store, store.writing(exclusive=False):
            people.rename(store, "plum", "name", "Later")

    record(door.store, "green")
    with ThreadPoolExecutor(2) as pool:
        erasing = pool.submit(erase_slowly)
        erased.wait(60)
        renaming = pool.submit(rename)
        eventually(lambda: renaming.done() or hub.db.count("pg_locks", "not granted"))
        assert (door.sync(), erasing.done()) == (1, False), "a door does not wait for an erasure"
        go_on.set()
    erasing.result(), renaming.result()
    door.sync()
    assert ("blue" in door.people, people.require(door.store, "plum").name) == (False, "Later")


@on_postgres
def test_processes_share_sign_ins_limits_and_keys(data):
    one, other = (create_app(Hub(data, load_settings(data))) for _ in range(2))
    assert one.secret_key == other.secret_key
    assert one.test_client().get(f"/first/{other.extensions['first_link']}", follow_redirects=True).request.path == "/"
    with open_store(data) as store, open_store(data) as second:
        assert not accounts.use_first_link(store, other.extensions["first_link"])
        accounts.add(store, "Ana", "admin", PASSWORD)
        assert accounts.holder(second, accounts.sign_in(store, accounts.verify(store, "ANA", PASSWORD))).name == "Ana"
        for each in (store, second, store, second, store):
            assert not accounts.verify(each, "ana", "a wrong guess")
        with pytest.raises(RateLimitError):
            accounts.verify(second, "ana", PASSWORD)


@on_postgres
def test_one_process_leads_a_job_until_it_goes(data):
    with open_store(data) as second:
        with open_store(data) as first:
            assert [first.leads("mqtt"), second.leads("mqtt"), second.leads("webhook")] == [True, False, True]
        eventually(lambda: second.leads("mqtt"))


@on_postgres
def test_each_page_of_a_hub_opens(hub, door):
    record(door.store, "blue")
    door.sync()
    accounts.add(hub, "admin", "admin", PASSWORD)
    known = {"uid": people.require(hub, "blue").uid, "hit": hub.db.value("select id from hits")}
    rules = create_app(Hub(hub.folder, load_settings(hub.folder))).url_map.iter_rules()
    paths = [rule.build(known, False)[1] for rule in rules if "GET" in rule.methods and rule.arguments <= known.keys()]
    with Visitor(hub.url) as admin:
        admin.sign_in("admin")
        statuses = {path: admin.get(path).status_code for path in [*paths, "/hits?person=blu&door=north"]}
        assert {path: status for path, status in statuses.items() if status >= 500} == {}
        assert admin.get("/api/v1/people", params={"after": "\0"}).status_code == 400
        assert len(statuses) > 20


def test_a_hub_rides_out_a_crash_of_its_database(cli, tmp_path):
    with Server(free_port()) as server:
        move(cli.data, server.new_database())
        with Process(cli, "hub", "--port", 0) as hub, Store(tmp_path / "north") as north:
            join(cli.data, north.folder, hub.url)
            (door := Cli(north.folder))("hub", "sync")
            record(north, "blue")
            server.crash()
            eventually(lambda: "PostgreSQL" in hub.log)
            server.start()
            eventually(lambda: httpx.get(f"{hub.url}/healthz", trust_env=False).status_code == 200)
            assert door.lines("hub", "sync")[0]["sent"] == 1
            assert DATABASE_PASSWORD not in hub.log
        assert len(cli.lines("hits", "list")) == 1


@on_postgres
def test_what_a_restore_sets_aside_goes_with_an_erasure_on_another_machine(cli, tmp_path):
    cli("backup", tmp_path / "hub.zip")
    with open_store(cli.data) as store:
        add_people(store, ["later"])
    assert cli.lines("restore", tmp_path / "hub.zip")[0]["set_aside"] == str(cli.data / "set-aside-1")
    (elsewhere := Cli(tmp_path / "another machine")).data.mkdir()
    shutil.copy(cli.data / "settings.toml", elsewhere.data)
    elsewhere("people", "erase", "blue", "--yes")
    with Hub(cli.data, load_settings(cli.data)).working():
        eventually(lambda: not (cli.data / "set-aside-1").exists())


@on_postgres
def test_a_backup_from_postgresql_restores_to_sqlite(cli, new_cli, tmp_path):
    cli("backup", tmp_path / "hub.zip")
    add_settings(new_cli.data, "keep_hits_days = 30")
    new_cli("restore", tmp_path / "hub.zip")
    assert new_cli.lines("people", "show", "blue") == cli.lines("people", "show", "blue")
    assert (new_cli.data / "fanlight.db").exists()


@on_postgres
def test_a_newer_database_is_refused_but_a_restore_rolls_it_back_with_its_hits(cli, tmp_path):
    cli("backup", tmp_path / "before.zip")
    record(cli.data, "blue")
    with open_store(cli.data) as store:
        store.db.define("create table future (id text)", "create table others (id text)")
        store.db.define("alter table hits add column weather text")
        store.db.insert("applied_steps", [{"name": "from_the_future", "tables": "future"}])
    assert "newer Fanlight" in cli.failure("people", "list")
    assert cli.lines("restore", tmp_path / "before.zip")[0]["kept_hits"]
    assert len(cli.lines("hits", "list")) == 1
    with open_store(cli.data) as store:
        assert store.db.count("pg_tables", "tablename = 'future'") == store.db.count("others") == 0
