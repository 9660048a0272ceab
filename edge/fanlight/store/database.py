"""The data folder: one SQLite file, written by one connection at a time."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from sqlite_utils import Database

from fanlight.core.errors import StoreError, reason
from fanlight.store.migrations import migrations

FILE = "fanlight.db"
BUSY_SECONDS = 30


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the database into a StoreError."""
    try:
        yield
    except FileExistsError as error:
        raise StoreError(f"Cannot use the data folder {folder}: it is a file") from error
    except OSError as error:
        raise StoreError(f"Cannot write to the data folder {folder}: {reason(error)}") from error
    except sqlite3.DatabaseError as error:
        raise StoreError(f"Cannot use the database {folder / FILE}: {error}") from error


@cache
def _known_migrations() -> set[str]:
    with closing(Database(memory=True, execute_plugins=False)) as empty:
        return {step.name for step in migrations.pending(empty)}


class Store:
    """One connection, for the thread that opened it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with explained(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._turn():
                if not (folder / FILE).exists():
                    (folder / FILE).touch(mode=0o600)  # SQLite gives its journal files the same mode
                connection = sqlite3.connect(folder / FILE, BUSY_SECONDS, isolation_level=None)
                try:
                    self.db = Database(connection, execute_plugins=False)
                    self._prepare()
                except BaseException:
                    connection.close()
                    raise

    def _prepare(self) -> None:
        # FULL, or a power cut may take back the last commits.
        for pragma in ("journal_mode = wal", "synchronous = full", "foreign_keys = on", "secure_delete = on"):
            self.db.execute(f"pragma {pragma}")
        if {step.name for step in migrations.applied(self.db)} - _known_migrations():
            raise StoreError(f"The data in {self.folder} was written by a newer Fanlight; upgrade to open it")
        if migrations.pending(self.db):
            migrations.apply(self.db)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Up to SQLite 3.51.2, a write and a checkpoint at the same moment can corrupt a WAL: so take turns."""
        with (self.folder / "write.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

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
