"""The data folder: one SQLite file, written by one connection at a time."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from sqlite_utils import Database

from fanlight.core.clock import Clock
from fanlight.core.errors import DamagedError, FullError, StoreError, reason
from fanlight.core.files import locked
from fanlight.store.migrations import migrations

FILE = "fanlight.db"
BUSY_SECONDS = 30
LOG_BYTES = 8_000_000  # after one large write, the log shrinks back to this
FAULTS = {sqlite3.SQLITE_FULL: FullError, sqlite3.SQLITE_CORRUPT: DamagedError, sqlite3.SQLITE_NOTADB: DamagedError}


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


def is_damaged(folder: Path) -> bool:
    """It reads the whole file."""
    if not (folder / FILE).is_file():
        return False
    try:
        with explained(folder), closing(read_only(folder)) as connection:
            return connection.execute("pragma quick_check(1)").fetchone()[0] != "ok"
    except (DamagedError, UnicodeDecodeError):  # SQLite's complaint may quote the damage
        return True


@cache
def _known_migrations() -> set[str]:
    with closing(Database(memory=True, execute_plugins=False)) as empty:
        return {step.name for step in migrations.pending(empty)}


class Store:
    """One connection, for the thread that opened it."""

    def __init__(self, folder: Path, clock: Clock | None = None) -> None:
        self.folder, self.clock = folder, clock or Clock()
        with explained(folder):
            if not (folder / FILE).exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with self._turn():  # closing any handle on the file would drop this process's locks on it
                    if not (folder / FILE).exists():
                        (folder / FILE).touch(mode=0o600)  # SQLite gives its journal files the same mode
            connection = sqlite3.connect(folder / FILE, timeout=BUSY_SECONDS, isolation_level=None)
            try:
                self.db = Database(connection, execute_plugins=False)
                self._prepare()
            except BaseException:
                connection.close()
                raise

    def _prepare(self) -> None:
        # FULL, or a power cut may take back the last commits.
        for pragma in (
            "synchronous = full",
            "foreign_keys = on",
            "secure_delete = on",
            f"journal_size_limit = {LOG_BYTES}",
        ):
            self.db.execute(f"pragma {pragma}")
        if self.db.execute("pragma journal_mode").fetchone()[0] == "wal" and self._applied() == _known_migrations():
            return  # without waiting for a turn, so that a page opens while a long write goes on
        with self._turn():
            if self._applied() - _known_migrations():
                raise StoreError(f"The data in {self.folder} was written by a newer Fanlight; upgrade to open it")
            self.db.execute("pragma journal_mode = wal")
            migrations.apply(self.db)

    def _applied(self) -> set[str]:
        return {step.name for step in migrations.applied(self.db)}

    def _turn(self) -> AbstractContextManager[None]:
        """Up to SQLite 3.51.2, a write and a checkpoint at the same moment can corrupt a WAL: so take turns."""
        return locked(self.folder / "write.lock")

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing. Since writers take turns, what it reads cannot go stale before it writes."""
        with explained(self.folder), self._turn(), self.db.atomic():
            yield self.db

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Several reads of one moment."""
        with explained(self.folder), self.db.atomic():
            yield self.db

    def checkpoint(self) -> bool:
        """Empty the write-ahead log, which holds copies of what was deleted. False if a reader is in the way."""
        with explained(self.folder), self._turn():
            return not self.db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]

    def scrub(self) -> None:
        """Rewrite the file: `secure_delete` misses the copies that a row leaves when it moves between pages."""
        with explained(self.folder), self._turn():
            self.db.vacuum()
        if not self.checkpoint():
            raise StoreError(f"Erased, but copies stay in {self.folder} until the program that is reading it closes")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
