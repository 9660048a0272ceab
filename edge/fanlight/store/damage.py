"""A damaged or replaced database is set aside, never overwritten."""

import fcntl
import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.errors import StoreError
from fanlight.core.files import locked
from fanlight.store.database import FILE, explained

ASIDE = "set-aside-"
MARK = "damaged"  # left by a service that met damage while it ran, for its next start


@contextmanager
def in_use(folder: Path, alone: bool = False) -> Iterator[None]:
    """Held by each service. Whoever moves the database must hold it `alone`."""
    with ExitStack() as held:
        with explained(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                held.enter_context(
                    locked(folder / "running.lock", fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
                )
            except BlockingIOError:
                raise StoreError(f"Fanlight is running on {folder}; stop it first") from None
        yield


def set_aside(folder: Path) -> Path:
    with explained(folder):
        aside = next(path for number in itertools.count(1) if not (path := folder / f"{ASIDE}{number}").exists())
        aside.mkdir(mode=0o700)
        # The database goes first: SQLite discards a log that it finds beside an empty one.
        for name in (FILE, f"{FILE}-wal", f"{FILE}-shm", MARK):
            if (folder / name).exists():
                (folder / name).rename(aside / name)
    return aside


def checks(folder: Path) -> list[Check]:
    names = ", ".join(sorted(path.name for path in folder.glob(f"{ASIDE}*")))
    words = (
        f"A damaged or replaced database lies in the data folder, in {names}. Erasure does not reach it:"
        " delete it once you have what you need. People come back from the hub, or from a backup."
    )
    return [Check("Database", False, words)] if names else []
