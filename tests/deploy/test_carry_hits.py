import runpy
import sqlite3
from contextlib import closing

import pytest

from support import ROOT

carry = runpy.run_path(ROOT / "deploy/ansible/roles/fanlight/files/carry_hits.py")["carry"]


def ask(data, sql):
    with closing(sqlite3.connect(data / "fanlight.db")) as db, db:
        return db.execute(sql).fetchall()


@pytest.fixture
def upgraded(cli, clip, tmp_path):
    """One hit from before the backup, and one from after."""
    cli("run", "--source", clip, "--no-web")
    cli("backup", tmp_path / "before.zip")
    cli("run", "--source", clip, "--no-web")
    return cli


def test_hits_thumbnails_and_counts_outlive_a_rollback(upgraded, tmp_path):
    data, tables = upgraded.data, ("hits", "thumbnails", "counts", "expression_counts")
    before = [set(ask(data, f"select * from {table}")) for table in tables]
    ask(data, "alter table hits add column weather text")
    upgraded("restore", tmp_path / "before.zip")
    assert len(upgraded.lines("hits", "list")) == 1
    carry(data)
    assert [set(ask(data, f"select * from {table}")) for table in tables] == before
    assert not list(data.glob("set-aside-*"))


def test_a_database_that_cannot_be_carried_over_is_kept(upgraded, tmp_path):
    ask(upgraded.data, "alter table counts rename column named to known")
    upgraded("restore", tmp_path / "before.zip")
    with pytest.raises(sqlite3.OperationalError, match="named"):
        carry(upgraded.data)
    assert len(ask(upgraded.data / "set-aside-1", "select * from hits")) == 2
