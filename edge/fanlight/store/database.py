"""The handle by which the rest of Fanlight reaches its data."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from fanlight.core.clock import Clock
from fanlight.store.connection import Connection
from fanlight.store.sqlite import SqliteConnection


class Store:
    """A data folder and its database, for the thread that opened it. Only this package may use `db`."""

    def __init__(self, folder: Path, clock: Clock | None = None) -> None:
        self.folder, self.clock = folder, clock or Clock()
        self.db: Connection = SqliteConnection(folder)

    def another(self) -> "Store":
        """A new connection to the same data. Any thread may ask for one, even after this one is closed."""
        return Store(self.folder, self.clock)

    def writing(self, exclusive: bool = True) -> AbstractContextManager[None]:
        """A transaction: all or nothing. Writers take turns, so what it reads cannot go stale before it writes.

        One that is not `exclusive` takes no turn on PostgreSQL, and must itself lock the rows that it relies on.
        """
        return self.db.transaction(write=True, exclusive=exclusive)

    def reading(self) -> AbstractContextManager[None]:
        """Several reads of one moment."""
        return self.db.transaction(write=False)

    def leads(self, job: str) -> bool:
        """Whether it falls to this process, of all that serve a hub, to do this job now."""
        return self.db.leads(job)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
