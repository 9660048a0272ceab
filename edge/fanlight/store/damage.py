"""A damaged or replaced database is set aside, never overwritten. It goes when it holds what may no longer be kept."""

import fcntl
import itertools
import logging
import mmap
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.errors import DamagedError, StoreError
from fanlight.core.files import locked
from fanlight.store import audit, erased, state
from fanlight.store.damaged_database import DamagedDatabase
from fanlight.store.database import Store
from fanlight.store.sqlite import FILE, drop_uploads, explained, read_only

ASIDE = "set-aside-"
MARK = "damaged"  # left by a service that met damage while it ran, for its next start

log = logging.getLogger("fanlight")


def is_damaged(folder: Path) -> bool:
    """Whether the folder's database fails SQLite's own check. That reads the whole file."""
    if not (folder / FILE).is_file():
        return False
    try:
        with explained(folder), closing(read_only(folder)) as connection:
            return connection.execute("pragma quick_check(1)").fetchone()[0] != "ok"
    except (DamagedError, UnicodeDecodeError):  # SQLite's complaint may quote the damage
        return True


@contextmanager
def in_use(folder: Path, alone: bool = False) -> Iterator[None]:
    """A lock that each service holds on the data folder. Whoever moves the database must hold it `alone`."""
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


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An empty folder for a copy of the database. It has one name, so what a power cut leaves there is found again."""
    with explained(folder), locked(folder / "scratch.lock"):
        shutil.rmtree(path := folder / "scratch", ignore_errors=True)
        path.mkdir(mode=0o700)
        try:
            yield path
        finally:
            shutil.rmtree(path)


@contextmanager
def replacing(folder: Path) -> Iterator[tuple[Path, Path | None]]:
    """Yields a folder to build a database in, and where the present one, if any, will then be set aside."""
    with in_use(folder, alone=True), scratch(folder) as new:
        aside = next_aside(folder)
        yield new, aside if (folder / FILE).exists() else None
        if (folder / FILE).exists():
            if _holds_uploads(folder) and not is_damaged(folder):
                drop_uploads(folder)
            aside.mkdir(mode=0o700)
            # The database goes first: SQLite discards a log that it finds beside an empty one.
            for name in (FILE, f"{FILE}-wal", f"{FILE}-shm"):
                if (folder / name).exists():
                    (folder / name).rename(aside / name)
        for name in (f"{FILE}-wal", f"{FILE}-shm", MARK):  # someone may have moved the database away without them
            (folder / name).unlink(missing_ok=True)
        keep_new_files(new, folder)


def _holds_uploads(folder: Path) -> bool:
    with closing(DamagedDatabase(folder)) as old:
        return any(old.rows("uploads", "uid"))


def keep_new_files(new: Path, folder: Path) -> None:
    """Move in the files that the data folder lacks. The certificate, token and settings in use are the newer."""
    for file in sorted(path for path in new.rglob("*") if path.is_file()):
        if not (target := folder / file.relative_to(new)).exists():
            target.parent.mkdir(mode=0o700, exist_ok=True)
            file.rename(target)


def next_aside(folder: Path) -> Path:
    return next(path for number in itertools.count(1) if not (path := folder / f"{ASIDE}{number}").exists())


def _set_aside(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"{ASIDE}[0-9]*") if path.is_dir())


def expire(store: Store, now: float, oldest: float) -> None:
    """Delete the set-aside databases that are as old as a hit may be. Times are by the retention clock."""
    if not _set_aside(store.folder):  # another of the hub's machines may have some
        return
    with store.writing():
        known = state.SET_ASIDE.get(store)
        first_seen = {path.name: known.get(path.name, now) for path in _set_aside(store.folder)}
        for name in [name for name, seen in first_seen.items() if seen < oldest]:
            _delete(store, store.folder / name, "its hits have expired")
            del first_seen[name]
        state.SET_ASIDE.set(store, first_seen)


def erase(store: Store, uids: Sequence[str], hashes: set[str]) -> None:
    """Delete each set-aside database that holds any of these uids, ids or photos.

    One person cannot be taken out of a damaged file.
    """
    for path in _set_aside(store.folder):
        files = [file for file in path.glob(f"{FILE}*") if file.stat().st_size]
        if any(_holds_uids(file, uids) for file in files) or (hashes and _may_hold(store, path, hashes)):
            _delete(store, path, "it held someone who has been erased")


def _holds_uids(file: Path, uids: Sequence[str]) -> bool:
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(uid.encode()) >= 0 for uid in uids)


def _may_hold(store: Store, path: Path, hashes: set[str]) -> bool:
    """Whether it has an id or a photo with one of these keyed hashes, or is too damaged to rule that out."""
    with closing(DamagedDatabase(path)) as old:
        held = set(erased.id_hashes(store, (row["id"] or "" for row in old.rows("people", "id"))))
        key = state.PROOF_KEY.get(store)
        held |= {erased.keyed_hash(key, row["digest"] or "") for row in old.rows("faces", "digest")}
        return bool(held & hashes or old.harmed) or _holds_uploads(path)


def _delete(store: Store, path: Path, why: str) -> None:
    shutil.rmtree(path)
    audit.note(store, words := f"the old database in {path.name} was deleted, since {why}")
    log.warning(words)


def checks(folder: Path) -> list[Check]:
    names = ", ".join(path.name for path in _set_aside(folder))
    words = (
        f"A damaged or replaced database lies in the data folder, in {names}. If people or hits are missing, copy it"
        " elsewhere now: it is deleted once its hits have expired, or someone in it is erased."
    )
    return [Check("Database", False, words)] if names else []
