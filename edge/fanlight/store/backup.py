"""Saves a data folder as one zip while it is in use, and unpacks one."""

import zipfile
from pathlib import Path

from fanlight.core.errors import StoreError, reason
from fanlight.core.files import new_file
from fanlight.store import audit, damage
from fanlight.store.database import Store
from fanlight.store.sqlite import FILE

BESIDE = ("hub.json", "hub-settings.json", "certificate.pem", "key.pem", "settings.toml", "models/*.npz", "tang/*.jwk")


def save(store: Store, path: Path) -> None:
    with new_file(path) as file, damage.scratch(store.folder) as scratch:
        audit.note(store, "backup made")
        store.db.copy_to(scratch)
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(scratch / FILE, FILE)
            for other in (found for pattern in BESIDE for found in store.folder.glob(pattern)):
                archive.write(other, other.relative_to(store.folder))


def unpack(path: Path, scratch: Path) -> None:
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
    if damage.is_damaged(scratch):
        raise StoreError(f"The database in the backup {path} is damaged")
