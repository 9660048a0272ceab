import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlite_utils import Database

from crowds import record
from fanlight.core.clock import DAY
from fanlight.core.errors import StoreError
from fanlight.store import counts, hit_search
from fanlight.store.database import Store
from fanlight.store.migrations import migrations
from fanlight.store.sqlite import FILE


def test_a_new_folder_is_private_and_durable(tmp_path):
    with Store(tmp_path / "a" / "data") as store:
        pragmas = [store.db.value(f"pragma {name}") for name in ("journal_mode", "synchronous", "foreign_keys")]
        assert pragmas == ["wal", 2, 1]
        modes = {stat.S_IMODE(path.stat().st_mode) for path in store.folder.glob(f"{FILE}*")}
    assert (stat.S_IMODE(store.folder.stat().st_mode), modes) == (0o700, {0o600})


def test_an_older_database_is_migrated_with_its_rows(tmp_path):
    old = Database(tmp_path / FILE)
    migrations.apply(old, stop_before="create_hits")
    old["people"].insert({"id": "007", "name": "Zoë", "consent": "form", "consented_at": 1})
    old.close()
    with Store(tmp_path) as store:
        assert record(store, "007", 5)
        assert [hit.name for hit in hit_search.find(store, hit_search.HitFilter())] == ["Zoë"]


def test_a_newer_database_is_refused(data):
    with Store(data) as store:
        store.db.insert("_sqlite_migrations", [{"migration_set": "fanlight", "name": "from_the_future"}])
    with pytest.raises(StoreError, match="newer Fanlight"):
        Store(data)


def test_a_failed_write_changes_nothing(data):
    def half_a_change(db):
        db.execute("delete from people")
        db.execute("insert into hits (id, person, time, score) values ('x', 'nobody', 0, 0)")

    with Store(data) as store:
        with pytest.raises(StoreError) as raised, store.writing():
            half_a_change(store.db)
        assert isinstance(raised.value.__cause__, sqlite3.IntegrityError)
        assert store.db.count("people") == 5


def test_writers_that_start_together_lose_nothing(tmp_path):
    def write(_):
        with Store(tmp_path / "data") as store:
            for _ in range(20):
                record(store, "nobody enrolled", 5)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    with Store(tmp_path / "data") as store:
        assert counts.passages(store, 0, 900) == [counts.PassageCount(0, 0, 120)]


def test_paging_misses_no_hit_even_at_one_moment(data):
    with Store(data) as store:
        for moment in (1, 2, 2, 2, 2, 3, 4):
            record(store, "blue", moment)
        found = list(hit_search.find(store, hit_search.HitFilter(since=2, before=4), page=2))
    assert [hit.time for hit in found] == [3, 2, 2, 2, 2]
    assert len({hit.id for hit in found}) == 5


def test_hits_and_their_thumbnails_expire(cli):
    with Store(cli.data) as store:
        for days in (29, 31):
            record(store, "blue", time.time() - days * DAY)
        assert len(cli.lines("hits", "list")) == 1
        assert store.db.count("thumbnails") == 1


def test_a_command_without_the_site_s_settings_deletes_no_hit_early(cli, tmp_path):
    (tmp_path / "site.toml").write_text("keep_hits_days = 90")
    cli("hits", "list", "--settings", tmp_path / "site.toml")
    with Store(cli.data) as store:
        for days in (60, 91):
            record(store, "blue", time.time() - days * DAY)
    assert len(cli.lines("hits", "list")) == 1
