"""Fills a hub's PostgreSQL database from a SQLite file: its own, when it moves, or a backup's."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fanlight.core.errors import SettingsError, StoreError
from fanlight.core.settings import PageSettings, Settings
from fanlight.store import audit, damage
from fanlight.store.certificates import own_certificate
from fanlight.store.connection import Connection
from fanlight.store.database import Store, open_postgres
from fanlight.store.sqlite import FILE, SqliteConnection

SERVING = "serving"  # a job that one process leads while any serves the hub
TELLING_TABLES = ("people", "doors", "accounts", "erased")  # a database without these has never been a hub's


def _is_in_use(db: Connection) -> bool:
    return any(db.count(table) for table in TELLING_TABLES)


def _delete_file(folder: Path) -> None:
    for name in (FILE, f"{FILE}-wal", f"{FILE}-shm"):
        (folder / name).unlink(missing_ok=True)


@contextmanager
def replacing_postgres(folder: Path, url: str) -> Iterator[tuple[Path, Path | None]]:
    """Replace a PostgreSQL hub's data, as `damage.replacing` does a file. A SQLite copy is set aside first."""
    with closing(open_postgres(folder, url, even_if_newer=True)) as db:  # as after an upgrade that failed
        if not db.leads(SERVING):
            raise StoreError("A process of this hub is running; stop it first")
        with damage.in_use(folder, alone=True), damage.scratch(folder) as scratch:
            if aside := damage.next_aside(folder) if _is_in_use(db) else None:
                db.copy_to(aside)
            try:
                yield scratch, aside
                with closing(SqliteConnection(scratch)) as source:
                    db.replace_with(source)
            except BaseException:
                if aside:  # nothing has been replaced
                    shutil.rmtree(aside)
                raise
            _delete_file(scratch)
            damage.keep_new_files(scratch, folder)
    if (folder / "certificate.pem").exists():
        with Store(folder, url=url) as store:
            own_certificate(store, PageSettings())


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
