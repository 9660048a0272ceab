"""A large hub's database: PostgreSQL, shared by any number of its processes."""

import atexit
import logging
import math
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import NumericLoader
from psycopg_pool import ConnectionPool, PoolTimeout

from fanlight.core.errors import FullError, RecordError, SettingsError, StoreError
from fanlight.core.files import replace_file
from fanlight.store import postgres_schema
from fanlight.store.connection import Connection, Mode, Values
from fanlight.store.sqlite import UPLOAD_TABLES, SqliteConnection, schema

MAX_CONNECTIONS = 16  # of one process
WAIT_SECONDS = 10
SCRUBBED = "scrubbed"  # a file in each machine's data folder
OPTIONS: dict[str, Any] = {"autocommit": True, "connect_timeout": WAIT_SECONDS, "application_name": "fanlight"}
# A process whose machine has vanished must not keep its turn, or its jobs, until the network gives up on it.
SESSION = "set jit = off; set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3"
BEGINNINGS = {
    "read": "begin isolation level repeatable read read only",
    "write": "begin",
    "exclusive": f"begin; {postgres_schema.TAKE_TURN}",
}

logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # a failure is reported by whatever needed the connection
_pools: dict[str, ConnectionPool] = {}
_pools_lock = threading.Lock()


class _Numbers(NumericLoader):
    """Reads sums as SQLite gives them. PostgreSQL sums integers as decimals."""

    def load(self, data: Any) -> Any:
        number = super().load(data)
        return int(number) if number == number.to_integral_value() else float(number)


def _configure(driver: psycopg.Connection) -> psycopg.Connection:
    driver.adapters.register_loader("numeric", _Numbers)
    driver.execute(SESSION)
    return driver


def _password_in(url: str) -> str:
    """The password in a database URL. It also checks the URL, since libpq would quote parts of a wrong one."""
    before_host = url.partition("://")[2].rpartition("@")[0]
    with suppress(psycopg.ProgrammingError):
        if not re.search("[/?#@]", before_host):
            return str(conninfo_to_dict(url).get("password") or "")
    raise SettingsError("hub.database is not a valid URL; in a password, write @ / ? # and % as %40 %2F %3F %23 %25")


@lru_cache(maxsize=1024)
def _translated(sql: str) -> str:
    """A statement in psycopg's words."""

    def replacement(found: re.Match) -> str:
        if found["text"]:
            return found[0]
        place = f"%({found['name']})s" if found["name"] else "%s"
        return f"{'<> all' if found['not'] else '= any'}({place})" if found["in"] else place

    pattern = r"(?P<text>'[^']*')|(?P<in>(?P<not>\bnot )?\bin )?(?:\?|(?<!:):(?P<name>\w+))"
    return re.sub(pattern, replacement, sql.replace("%", "%%"))


def _as_array(value: Any) -> Any:
    return list(value) if isinstance(value, tuple | set) else value


class PostgresConnection(Connection):
    """Borrows a connection from the process's pool for each transaction, and so outlives a restart of the server."""

    is_shared = True
    against_deletion, against_change = "for key share", "for no key update"

    def __init__(self, folder: Path, url: str, even_if_newer: bool = False) -> None:
        self._folder, self._url = folder, url
        self._driver: psycopg.Connection
        self._leader: psycopg.Connection | None = None  # holds the locks of the jobs that it leads
        self._jobs = set[str]()
        with _pools_lock:
            if url not in _pools:
                self._migrate(even_if_newer)
                _pools[url] = ConnectionPool(
                    url,
                    kwargs=OPTIONS,
                    configure=_configure,  # type: ignore[arg-type]
                    min_size=1,
                    max_size=MAX_CONNECTIONS,
                    timeout=WAIT_SECONDS,
                    reconnect_timeout=2,  # each request that waits starts a new attempt
                    open=True,
                )
        self._pool = _pools[url]

    def _connect(self) -> psycopg.Connection:
        _password_in(self._url)
        return _configure(psycopg.connect(self._url, **OPTIONS))

    def _migrate(self, even_if_newer: bool) -> None:
        with self._explained(), self._connect() as self._driver:
            self._mode = "exclusive"
            if postgres_schema.is_newer(self) and not even_if_newer:
                raise StoreError("The hub's PostgreSQL database was written by a newer Fanlight; upgrade to open it")
            if postgres_schema.pending(self):
                with self._driver.transaction():
                    self._driver.execute(postgres_schema.TAKE_TURN)
                    postgres_schema.migrate(self)
            self._mode = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a failure into one of ours, with neither the password nor the values of a row in its message."""
        try:
            yield
        except PoolTimeout:
            raise StoreError("Cannot use the hub's PostgreSQL database: it does not answer") from None
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error).partition("\n")[0]
            if password := _password_in(self._url):
                cause = cause.replace(password, "***").replace(quote(password, safe=""), "***")
            if "NUL" in cause:
                raise RecordError("Text cannot hold the character NUL") from None
            kind = FullError if isinstance(error, psycopg.errors.DiskFull) else StoreError
            raise kind(f"Cannot use the hub's PostgreSQL database: {cause}") from None

    @contextmanager
    def _transaction(self, mode: Mode) -> Iterator[None]:
        with self._explained():
            try:
                with self._pool.connection() as self._driver:  # which commits, or rolls back
                    if mode in BEGINNINGS:
                        self._driver.execute(BEGINNINGS[mode], prepare=False)
                    yield
            except psycopg.OperationalError as error:
                if not isinstance(error, PoolTimeout) and self._driver.closed:
                    self._pool.check()  # the server has gone, so the idle connections are dead too
                raise

    def _run(self, sql: str, values: Values) -> psycopg.Cursor:
        if isinstance(values, Mapping):
            return self._driver.execute(_translated(sql), {name: _as_array(each) for name, each in values.items()})
        return self._driver.execute(_translated(sql), [_as_array(each) for each in values])

    def _run_many(self, sql: str, rows: Iterable[Values]) -> None:
        if rows := list(rows):
            self._driver.cursor().executemany(_translated(sql), rows)

    def define(self, *statements: str) -> None:
        with self.transaction("exclusive"):
            for statement in statements:
                self._driver.execute(postgres_schema.translated(statement))

    def leads(self, job: str) -> bool:
        with self._explained():
            if not self._leader or self._leader.closed:
                self._leader, self._jobs = self._connect(), set()
            if job in self._jobs:
                self._leader.execute("select")  # fails if the lock has gone with the connection
            elif self._leader.execute("select pg_try_advisory_lock(1, hashtext(%s))", [job]).fetchall()[0][0]:
                self._jobs.add(job)
        return job in self._jobs

    def tidy_up(self) -> None:
        """Do nothing, since the server keeps the cache."""

    def checkpoint(self) -> bool:
        return True

    def scrubbed_through(self) -> int:
        with suppress(OSError, ValueError):
            return int((self._folder / SCRUBBED).read_text())
        return 0

    def scrub(self, through: int) -> None:
        """Note the entries as dealt with, since the server reuses the space in its own time.

        They stay, for the hub's other machines to read.
        """
        replace_file(self._folder / SCRUBBED, str(through).encode())

    def spare_bytes(self) -> float:
        return math.inf

    def copy_to(self, folder: Path) -> None:
        with self.transaction("read"), closing(SqliteConnection(folder)) as copy, copy.transaction("exclusive"):
            # The tables that triggers write come last, to be emptied of what copying the others has put in them.
            for name, table in sorted(schema().items(), key=lambda each: each[0] in postgres_schema.TRIGGERED):
                if name in UPLOAD_TABLES:
                    continue
                copy.execute(f"delete from {name}")
                with self._driver.cursor("copy", binary=True) as rows:
                    rows.itersize = 1000
                    rows.execute(f"select {table.columns} from {name}")
                    places = ", ".join("?" * len(table.kinds))
                    copy.execute_many(f"insert into {name} ({table.columns}) values ({places})", rows)

    def replace_with(self, source: SqliteConnection) -> None:
        """Take a SQLite database's rows in place of all that is here: all of them, or none."""
        with self.transaction("exclusive"), source.transaction("read"):
            if postgres_schema.is_newer(self):
                postgres_schema.rebuild(self)
            self._driver.execute(f"truncate {', '.join(schema())}")
            for name, table in schema().items():
                self._driver.execute(f"alter table {name} disable trigger user")
                with self._driver.cursor().copy(f"copy {name} ({table.columns}) from stdin") as copy:
                    for row in source.driver.execute(f"select {table.columns} from {name}"):
                        copy.write_row(row)
                self._driver.execute(f"alter table {name} enable trigger user")
                if self.count(name) != source.count(name):
                    raise StoreError(f"PostgreSQL did not take all of {name}, so nothing was changed")
            postgres_schema.continue_numbering(self)
            self._driver.execute(f"analyze {', '.join(schema())}")

    def close(self) -> None:
        if self._leader:
            self._leader.close()


@atexit.register
def close_pools() -> None:
    """Close this process's idle connections."""
    with _pools_lock:
        while _pools:
            _pools.popitem()[1].close(timeout=0)
