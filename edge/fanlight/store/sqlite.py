"""The default database: one SQLite file in the data folder, written by one connection at a time."""

import errno
import json
import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from sqlite_utils import Database, Migrations

from fanlight.core.errors import DamagedError, FullError, StoreError, reason
from fanlight.core.files import locked
from fanlight.store.connection import WRITING, Connection, Mode, Values
from fanlight.store.migrations import later_steps, migrations

FILE = "fanlight.db"
BUSY_SECONDS = 30
LOG_BYTES = 8_000_000  # after one large write, the log shrinks back to this
FAULTS = {sqlite3.SQLITE_FULL: FullError, sqlite3.SQLITE_CORRUPT: DamagedError, sqlite3.SQLITE_NOTADB: DamagedError}
UPLOAD_TABLES = ("uploads", "upload_rows", "upload_photos", "upload_notes")  # no copy of the data holds their rows
KINDS = {"text": str, "integer": int, "boolean": int, "real": float, "blob": bytes}
# FULL, or a power cut may take back the last commits.
PRAGMAS = ("synchronous = full", "foreign_keys = on", "secure_delete = on", f"journal_size_limit = {LOG_BYTES}")


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the database into a StoreError."""
    try:
        yield
    except FileExistsError as error:
        raise StoreError(f"Cannot use the data folder {folder}: it is a file") from error
    except OSError as error:
        kind = FullError if error.errno == errno.ENOSPC else StoreError
        raise kind(f"Cannot write to the data folder {folder}: {reason(error)}") from error
    except sqlite3.DatabaseError as error:
        kind = FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, StoreError)  # less the extended code
        raise kind(f"Cannot use the database {folder / FILE}: {error}") from error


def read_only(folder: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{(folder / FILE).absolute().as_uri()}?mode=ro", uri=True)


def drop_uploads(folder: Path) -> None:
    """Take what waited to be imported out of a copy of the database, where nothing would ever delete it."""
    with explained(folder), closing(Database(folder / FILE, execute_plugins=False)) as copy:
        if copy["uploads"].exists() and copy["uploads"].count:
            copy.executescript("pragma foreign_keys = on; delete from uploads; vacuum")


@cache
def _known_steps() -> set[str]:
    with closing(Database(memory=True, execute_plugins=False)) as empty:
        return {step.name for step in migrations.pending(empty)} | set(later_steps)


@lru_cache(maxsize=1024)
def _with_lists(sql: str) -> str | None:
    """The statement in SQLite's words, if it takes a list."""
    translated, lists = re.subn(r"\bin (\?|:\w+)", r"in (select value from json_each(\1))", sql)
    return translated if lists else None


def _as_json(value: Any) -> Any:
    return json.dumps(list(value)) if isinstance(value, list | tuple | set) else value


class SqliteConnection(Connection):
    """Opens a folder's database, and makes or migrates it if need be: through all later steps, or the first few."""

    def __init__(self, folder: Path, steps: int | None = None) -> None:
        self.folder = folder
        with explained(folder):
            if not (folder / FILE).exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with self._turn():  # closing any handle on the file would drop this process's locks on it
                    if not (folder / FILE).exists():
                        (folder / FILE).touch(mode=0o600)  # SQLite gives its journal files the same mode
            self.driver = sqlite3.connect(folder / FILE, timeout=BUSY_SECONDS, isolation_level=None)
            try:
                self.utils = Database(self.driver, execute_plugins=False)
                self._prepare(steps)
            except BaseException:
                self.driver.close()
                raise

    def _prepare(self, steps: int | None) -> None:
        self.driver.create_function("greatest", 2, max, deterministic=True)
        for pragma in PRAGMAS:
            self.driver.execute(f"pragma {pragma}")
        if self.driver.execute("pragma journal_mode").fetchone()[0] == "wal" and self._applied() == _known_steps():
            return  # without waiting for a turn, so that a page opens while a long write goes on
        with self._turn():
            if self._applied() - _known_steps():
                raise StoreError(f"The data in {self.folder} was written by a newer Fanlight; upgrade to open it")
            self.driver.execute("pragma journal_mode = wal")
            migrations.apply(self.utils)
            later = Migrations(migrations.name)
            for name in list(later_steps)[:steps]:
                later(name=name)(lambda _, name=name: later_steps[name](self))  # type: ignore[misc]
            self._mode = "exclusive"  # sqlite-utils wraps each step in a transaction
            later.apply(self.utils)
            self._mode = None

    def _applied(self) -> set[str]:
        return {step.name for step in migrations.applied(self.utils)}

    def _turn(self) -> AbstractContextManager[None]:
        """Hold the writers' lock. Up to SQLite 3.51.2, a write and a checkpoint at once can corrupt a WAL."""
        return locked(self.folder / "write.lock")

    @contextmanager
    def _transaction(self, mode: Mode) -> Iterator[None]:
        turn = self._turn() if mode in WRITING else nullcontext()
        with explained(self.folder), turn, nullcontext() if mode == "query" else self.utils.atomic():
            yield

    def _run(self, sql: str, values: Values) -> sqlite3.Cursor:
        if not (translated := _with_lists(sql)):
            return self.driver.execute(sql, values)
        if isinstance(values, Mapping):
            return self.driver.execute(translated, {name: _as_json(value) for name, value in values.items()})
        return self.driver.execute(translated, [_as_json(value) for value in values])

    def _run_many(self, sql: str, rows: Iterable[Values]) -> None:
        self.driver.executemany(sql, rows)

    def define(self, *statements: str) -> None:
        for statement in statements:
            self.execute(statement)

    def leads(self, job: str) -> bool:
        return True

    def tidy_up(self) -> None:
        self.driver.execute("pragma shrink_memory")  # or each connection's cache would creep up to 2 MB

    def checkpoint(self) -> bool:
        with explained(self.folder), self._turn():
            return not self.driver.execute("pragma wal_checkpoint(truncate)").fetchone()[0]

    def scrubbed_through(self) -> int:
        return 0

    def scrub(self, through: int) -> None:
        """Rewrite the file: `secure_delete` misses the copies that a row leaves when it moves between pages."""
        if shutil.disk_usage(self.folder).free < 2 * (self.folder / FILE).stat().st_size:
            raise FullError("What was erased may leave traces until the disk has room for twice the database")
        with explained(self.folder), self._turn():
            self.utils.vacuum()
        if not self.checkpoint():
            raise StoreError(f"Erased, but copies stay in {self.folder} until the program that is reading it closes")
        self.execute("delete from unscrubbed where id <= ?", [through])

    def spare_bytes(self) -> float:
        return self.value("select freelist_count * page_size from pragma_freelist_count, pragma_page_size")

    def copy_to(self, folder: Path) -> None:
        with explained(self.folder):
            self.driver.execute("vacuum into ?", [str(folder / FILE)])
        drop_uploads(folder)

    def close(self) -> None:
        self.driver.close()


class _EmptyDatabase(SqliteConnection):
    """A database in memory that has the schema and no rows."""

    def __init__(self, steps: int | None = None) -> None:
        self.folder, self.driver = Path(), sqlite3.connect(":memory:", isolation_level=None)
        self.utils = Database(self.driver, execute_plugins=False)
        self._prepare(steps)

    def _turn(self) -> AbstractContextManager[None]:
        return nullcontext()


@dataclass(frozen=True)
class TableSchema:
    """What a table should hold."""

    kinds: dict[str, type]  # by column
    has_rowid: bool

    @property
    def columns(self) -> str:
        return ", ".join(f'"{name}"' for name in self.kinds)


@cache
def schema(steps: int | None = None) -> dict[str, TableSchema]:
    """The tables after all the later migrations, or the first few. Each comes after those that it refers to."""
    with closing(_EmptyDatabase(steps)) as empty:
        tables = {table.name: table for table in empty.utils.tables if not table.name.startswith(("_", "sqlite_"))}
        parents = {name: {key.other_table for key in table.foreign_keys} - {name} for name, table in tables.items()}
        return {
            name: TableSchema(
                {column.name: KINDS[column.type.lower()] for column in tables[name].columns},
                "without rowid" not in tables[name].schema,
            )
            for name in TopologicalSorter(parents).static_order()
        }
