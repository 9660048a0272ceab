"""The handle by which the rest of Fanlight reaches its data."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fanlight.core.clock import Clock
from fanlight.core.errors import SettingsError, StoreError
from fanlight.store.connection import Connection
from fanlight.store.sqlite import FILE, SqliteConnection, explained

if TYPE_CHECKING:
    from fanlight.store.postgres import PostgresConnection

ELSEWHERE = "database-elsewhere"  # marks the data folder of a hub on PostgreSQL


def open_postgres(folder: Path, url: str, even_if_newer: bool = False) -> "PostgresConnection":
    try:
        from fanlight.store.postgres import PostgresConnection  # a door has no need of it, or of its memory
    except ImportError as error:
        raise SettingsError("hub.database needs Fanlight to be installed with its extra, fanlight[postgres]") from error
    return PostgresConnection(folder, url, even_if_newer)


def _connect(folder: Path, url: str | None) -> Connection:
    """Open the folder's database. It never guesses between two: an erasure in the wrong one would seem to work."""
    with explained(folder):
        has_file, is_elsewhere = (folder / FILE).exists(), (folder / ELSEWHERE).exists()
        if url and has_file:
            raise StoreError(
                f"hub.database is set, but the data is in {folder / FILE}; see `fanlight hub move-database`"
            )
        if not url and is_elsewhere and not has_file:
            raise StoreError(f"The data of {folder} is in PostgreSQL, but the setting hub.database is missing")
        if not url:
            return SqliteConnection(folder)
        connection = open_postgres(folder, url)
        if not is_elsewhere:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / ELSEWHERE).touch()
        return connection


class Store:
    """A data folder and its database, for the thread that opened it. Only this package may use `db`."""

    def __init__(self, folder: Path, clock: Clock | None = None, url: str | None = None) -> None:
        self.folder, self.clock = folder, clock or Clock()
        self._url, self.db = url, _connect(folder, url)

    def another(self) -> "Store":
        """A new connection to the same data. Any thread may ask for one, even after this one is closed."""
        return Store(self.folder, self.clock, self._url)

    def writing(self, exclusive: bool = True) -> AbstractContextManager[None]:
        """A transaction: all or nothing. Writers take turns, so what it reads cannot go stale before it writes.

        One that is not `exclusive` takes no turn on PostgreSQL, and must itself lock the rows that it relies on.
        """
        return self.db.transaction("exclusive" if exclusive else "write")

    def reading(self) -> AbstractContextManager[None]:
        """A transaction in which all reads see the same moment."""
        return self.db.transaction("read")

    def leads(self, job: str) -> bool:
        """Whether it falls to this process, of all that serve a hub, to do this job now."""
        return self.db.leads(job)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
