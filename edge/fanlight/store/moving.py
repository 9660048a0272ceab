"""Moves a hub's data from its SQLite file to PostgreSQL."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fanlight.core.errors import SettingsError, StoreError
from fanlight.core.settings import Settings
from fanlight.store import audit, damage
from fanlight.store.certificates import own_certificate
from fanlight.store.connection import Connection
from fanlight.store.database import Store, open_postgres
from fanlight.store.sqlite import FILE, SqliteConnection

if TYPE_CHECKING:
    from fanlight.store.postgres import PostgresConnection

TELLING_TABLES = ("people", "doors", "accounts", "erased")  # a database without these has never been a hub's


def _is_in_use(db: Connection) -> bool:
    return any(db.count(table) for table in TELLING_TABLES)


def is_in_use(store: Store) -> bool:
    return _is_in_use(store.db)


def _delete_file(folder: Path) -> None:
    for name in (FILE, f"{FILE}-wal", f"{FILE}-shm"):
        (folder / name).unlink(missing_ok=True)


def replace_from(folder: Path, store: Store) -> None:
    """Put the rows of a folder's SQLite file in the place of all of a PostgreSQL store's, and delete the file."""
    with closing(SqliteConnection(folder)) as source:
        cast("PostgresConnection", store.db).replace_with(source)
    _delete_file(folder)


def move_to_postgres(folder: Path, settings: Settings) -> dict[str, int]:
    """Copy every row, check the copy, and only then delete the file. Returns how many people, doors and hits went."""
    if not (url := settings.hub.database):
        raise SettingsError("Set hub.database to the PostgreSQL database's URL first")
    if not (folder / FILE).exists():
        raise StoreError(f"There is no SQLite database in {folder} to move")
    with damage.in_use(folder, alone=True):
        with closing(SqliteConnection(folder)) as source, closing(open_postgres(folder, url)) as target:
            with source.transaction("exclusive"), target.transaction("exclusive"):
                if _is_in_use(target):
                    raise StoreError(
                        f"The PostgreSQL database is not empty. If it already holds this hub, delete {folder / FILE}"
                    )
                target.replace_with(source)
            moved = {table: target.count(table) for table in ("people", "doors", "hits")}
        _delete_file(folder)
        with Store(folder, url=url) as store:
            own_certificate(store, settings.page)
            audit.note(store, "moved to PostgreSQL")
    return moved
