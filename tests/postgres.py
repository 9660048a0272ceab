"""A PostgreSQL server of the tests' own, on loopback, and hubs that keep their data in it."""

import itertools
import os
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

import psycopg
import pytest
import tomlkit

from fanlight.core.settings_sources import load_settings
from fanlight.store.database import Store
from fanlight.store.moving import move_to_postgres

PASSWORD = "s3cret-of-the-database"
# For a test or a module whose `data`, `cli` or `hub` is a hub's.
on_both_databases = pytest.mark.parametrize("database", ["sqlite", "postgres"])
on_postgres = pytest.mark.parametrize("database", ["postgres"])


class Server:
    def __init__(self, port, **options):
        self.port, self._options, self._numbers = port, options, itertools.count()
        # It will not run as root, and its own user may not be let into root's temporary folder.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="fanlight-postgres-", dir="/tmp" if self._user else None))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-D", "data", "-U", "hub", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-sync")

    def _run(self, program, *arguments):
        found = [*sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}")), shutil.which(program)]
        command = [next(filter(None, found)), *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "''"} | self._options
        flags = " ".join(f"-c {name}={value}" for name, value in options.items())
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-t", "300", "-o", flags)

    def crash(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def url(self, name):
        return f"postgresql://hub:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"create database {(name := f'hub{next(self._numbers)}')}")
        return self.url(name)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)


def add_settings(folder, text):
    """Add to a data folder's settings, which may say where its database is."""
    file = folder / "settings.toml"
    settings = tomllib.loads(file.read_text()) if file.exists() else {}
    for name, value in tomllib.loads(text).items():
        settings[name] = settings.get(name, {}) | value if isinstance(value, dict) else value
    folder.mkdir(exist_ok=True)
    file.write_text(tomlkit.dumps(settings))


def move(folder, url):
    add_settings(folder, f"hub.database = '{url}'")
    move_to_postgres(folder, load_settings(folder))


def open_store(folder, clock=None):
    """In whichever database the folder's settings name."""
    return Store(folder, clock, load_settings(folder).hub.database)
