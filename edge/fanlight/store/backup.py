"""Saves a data folder as one zip while it is in use, and puts one back."""

import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fanlight.core.errors import StoreError, reason
from fanlight.core.files import new_file
from fanlight.store import audit, damage
from fanlight.store.database import FILE, Store, explained

BESIDE = ("hub.json", "certificate.pem", "key.pem", "settings.toml", "models/*.npz")


def save(store: Store, path: Path) -> None:
    with new_file(path) as file, explained(store.folder), tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        with store.writing() as db:
            audit.note(db, "backup made")
        store.db.execute("vacuum into ?", [str(copy := Path(scratch) / FILE)])
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(copy, FILE)
            for other in (found for pattern in BESIDE for found in store.folder.glob(pattern)):
                archive.write(other, other.relative_to(store.folder))


@contextmanager
def restoring(path: Path, folder: Path) -> Iterator[Store]:
    """Yields the backup's database, for last changes. Only then does it take the place of the present one."""
    with damage.in_use(folder, alone=True), tempfile.TemporaryDirectory(dir=folder) as scratch:
        files = _unpack(path, Path(scratch))
        with Store(Path(scratch)) as store:
            with store.reading() as db:
                if db.execute("pragma quick_check(1)").fetchone()[0] != "ok":
                    raise StoreError(f"The database in the backup {path} is damaged")
            yield store
        if (folder / FILE).exists():
            damage.set_aside(folder)
        with explained(folder):
            for file in files:
                # The certificate, token and settings in use are newer than the backup's.
                if not (target := folder / file.relative_to(scratch)).exists():
                    target.parent.mkdir(mode=0o700, exist_ok=True)
                    file.rename(target)


def _unpack(path: Path, scratch: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            others = [name for name in archive.namelist() if any(Path(name).match(pattern) for pattern in BESIDE)]
            files = [Path(archive.extract(name, scratch)) for name in (FILE, *others)]
    except OSError as error:
        raise StoreError(f"Cannot unpack the backup {path}: {reason(error)}") from error
    except (zipfile.BadZipFile, KeyError) as error:
        raise StoreError(f"{path} is damaged, or not a backup of Fanlight's") from error
    for file in files:
        file.chmod(0o600)
    return files


def present_rows(folder: Path, sql: str) -> list[tuple] | None:
    """Read from the database that is about to be replaced, which may be damaged or of a newer release."""
    try:
        with closing(sqlite3.connect(f"{(folder / FILE).absolute().as_uri()}?mode=rw", uri=True)) as connection:
            return connection.execute(sql).fetchall()
    except sqlite3.DatabaseError:
        return None
