"""What outlives a damaged database or a restore, and how long the old file is kept."""

import random
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from crowds import SetClock, add_hits, add_people, record
from fanlight.agent.start import start
from fanlight.capture.fake import FakeCamera
from fanlight.core.clock import DAY
from fanlight.core.errors import DamagedError
from fanlight.core.settings import Settings
from fanlight.gallery import erasure
from fanlight.hub.restores import restore
from fanlight.store import accounts, backup, damage, hit_search, hits, upkeep
from fanlight.store.damage import is_damaged
from fanlight.store.database import Store
from services import PASSWORD, standing
from support import ENROLLED, passages

PAGE = 4096


def ask(folder, sql):
    with closing(sqlite3.connect(folder / "fanlight.db")) as db, db:
        return db.execute(sql).fetchall()


def spoil(folder, offset, content=b"\xff" * PAGE):
    with (folder / "fanlight.db").open("r+b") as file:
        file.seek(offset)
        file.write(content)


def spoil_page_with(folder, text):
    spoil(folder, (folder / "fanlight.db").read_bytes().index(text.encode()) // PAGE * PAGE)


def restarted(folder):
    (folder / damage.MARK).touch()
    return start(folder, Settings())


def test_damage_that_shows_only_later_stops_the_door_and_the_next_start_keeps_the_rest(data):
    zone = ((0, 0), (1, 0), (1, 1), (0, 1))
    with Store(data) as store:
        accounts.add(store, "ana", "admin", PASSWORD)
        start(data, Settings()).draw_zone(store, zone)
        (hit,) = add_hits(store, ["plum"], 1, thumbnails=1)
    ((page,),) = ask(data, "select rootpage from sqlite_schema where name = 'counts'")
    spoil(data, (page - 1) * PAGE)
    with pytest.raises(DamagedError):
        start(data, Settings()).run(FakeCamera(standing("blue"), seconds=3, live=False), print)
    damaged, agent = (data / "fanlight.db").read_bytes(), start(data, Settings())
    assert (data / "set-aside-1/fanlight.db").read_bytes() == damaged
    with agent.open() as store:
        assert hits.thumbnail(store, hit)
        assert accounts.verify(store, "ana", PASSWORD)
        assert "set-aside-1" in next(check.text for check in agent.health(store) if check.name == "Database")
    assert tuple(map(tuple, agent.zone)) == zone
    assert [passage.person for passage in passages(data, standing("blue"), 3)] == ["blue"]


def test_a_bad_page_costs_only_the_hits_on_it(data):
    with Store(data) as store:
        made = add_hits(store, ENROLLED, 2000)
    spoil_page_with(data, f"{made[1000]}{ENROLLED[0]}")
    restarted(data)
    kept = ask(data, "select id from hits")
    lost = [at for at, hit in enumerate(made) if (hit,) not in kept]
    assert 1000 in lost
    assert lost[-1] - lost[0] < PAGE / len(made[0])


def test_a_file_that_is_cut_short_gives_what_it_still_holds(data):
    with Store(data) as store:
        add_hits(store, ["blue"], 2000)
    (data / "fanlight.db").write_bytes((data / "fanlight.db").read_bytes()[: -10 * PAGE])
    assert start(data, Settings()).gallery.people == len(ENROLLED)
    assert ask(data, "select count(*) from hits")[0][0] > 1000


def test_half_a_photo_is_not_taken_over(data):
    ((crop,),) = ask(data, "select crop from faces where person = 'blue'")
    spoil(data, (data / "fanlight.db").read_bytes().index(crop[-600:-580]), bytes(64))
    assert restarted(data).gallery.people == len(ENROLLED) - 1


def test_after_random_damage_the_door_starts_and_no_hit_has_changed_hands(data, tmp_path):
    with Store(data) as store:
        store.db.execute("update people set from_hub = true where id = 'plum'")
        add_hits(store, ENROLLED, 300, thumbnails=30)
    truth, size = set(ask(data, "select id, person, time from hits")), (data / "fanlight.db").stat().st_size
    chance, kept = random.Random(0), []
    for trial in range(20):
        folder = shutil.copytree(data, tmp_path / f"trial-{trial}")
        for _ in range(chance.choice([1, 4, 12])):
            filling = chance.choice([bytes(PAGE), b"\xff" * PAGE, chance.randbytes(PAGE)])
            spoil(folder, chance.randrange(size // PAGE) * PAGE, filling)
        with restarted(folder).open() as store:
            assert not is_damaged(folder)
            kept.append({(hit.id, hit.person, hit.time) for hit in hit_search.find(store, hit_search.HitFilter())})
    assert all(each <= truth for each in kept)
    assert sorted(map(len, kept))[len(kept) // 2] > 0.8 * len(truth)


def test_hits_that_are_taken_over_keep_their_age(data, tmp_path):
    with Store(data) as store:
        add_hits(store, ["blue"], 2, days=25)
    with restarted(data).open() as store, Store(data, clock := SetClock(tmp_path)) as later:
        clock.passed = 6 * DAY
        upkeep.expire(later)
        assert store.db.count("hits") == 1


@pytest.fixture
def saved(data, tmp_path):
    """A backup with one hit, and another hit since."""
    with Store(data) as store:
        store.db.execute("update people set from_hub = true where id = 'plum'")
        record(store, "plum")
        backup.save(store, tmp_path / "saved.zip")
        record(store, "plum")
    return tmp_path / "saved.zip"


def test_a_restore_keeps_later_hits_even_from_a_newer_release(data, saved):
    questions = ["select id, person, time from hits", "select hit, record from outbox"]
    questions += [f"select * from {table}" for table in ("thumbnails", "counts", "expression_counts")]
    before = [sorted(ask(data, sql)) for sql in questions]
    ask(data, "alter table hits add column weather text")
    assert restore(saved, data) == (True, True, data / "set-aside-1")
    assert [sorted(ask(data, sql)) for sql in questions] == before
    record(data, "plum")
    assert ask(data, "select sequence from hits order by time") == [(1,), (2,), (3,)]


def test_a_restore_says_when_it_cannot_read_the_later_hits(cli, saved):
    ask(cli.data, "alter table hits rename column score to likeness")
    assert "could not be read" in cli("restore", saved).stderr
    assert len(ask(cli.data / "set-aside-1", "select * from hits")) == 2


def test_a_restore_gives_a_later_hit_to_its_person_and_not_to_their_id(cli, saved):
    cli("people", "rename", "blue", "navy", "--id")
    cli("people", "rename", "green", "blue", "--id")
    record(cli.data, "blue")
    cli("restore", saved)
    assert [hit["person"] for hit in cli.lines("hits", "list")] == ["green", "plum", "plum"]


def files_with(folder, text):
    return [file.name for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_an_erasure_takes_the_old_database_only_if_it_holds_the_person(cli):
    restarted(cli.data)
    with Store(cli.data) as store:
        add_people(store, ["later"])
    cli("people", "erase", "later", "--yes")
    assert (cli.data / "set-aside-1").exists()
    assert "set-aside-1 was deleted" in cli("people", "erase", "coral", "--yes").stderr
    assert files_with(cli.data, "coral") == []


def test_an_erasure_clears_what_a_backup_that_was_cut_off_has_left(data):
    (data / "scratch").mkdir()
    shutil.copy(data / "fanlight.db", data / "scratch")
    with Store(data) as store:
        erasure.erase(store, ["coral"])
        upkeep.scrub_if_due(store)
    assert files_with(data, "coral") == []


def test_the_old_database_is_kept_as_long_as_a_hit_whatever_the_clock_does(data, tmp_path):
    restarted(data)
    with Store(data, clock := SetClock(tmp_path)) as store:
        for clock.passed, clock.error, is_kept in ((0, 0, True), (29 * DAY, 900 * DAY, True), (31 * DAY, 0, False)):
            upkeep.expire(store)
            assert (data / "set-aside-1").exists() == is_kept


@pytest.mark.parametrize("value", [1e6, -1e6, float("nan")])
def test_a_garbled_template_gives_nobody_a_wrong_name(data, value):
    """SQLite checks the shape of its pages, but not what a value holds."""
    ((vector,), _) = ask(data, "select vector from templates join faces on faces.id = face where person = 'plum'")
    spoil(data, (data / "fanlight.db").read_bytes().index(vector[:64]), np.full(16, value, "<f4").tobytes())
    start(data, Settings())
    found = passages(data, standing("blue", "olive"), 3) + passages(data, standing("plum", "grey"), 3)
    assert sorted(passage.person or "" for passage in found) == ["", "", "blue", "plum"]
