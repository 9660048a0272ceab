"""Keeps the data folder in order: retention, the traces of erasure, and room on the disk."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from fanlight.core.clock import DAY
from fanlight.core.errors import FullError
from fanlight.core.machine import LOW_DISK
from fanlight.store import audit, counts, damage, ledger, outbox, retention_clock, state
from fanlight.store.database import FILE, Store

KEEP_DAYS = 30
EXPIRE_SECONDS = 600
RESERVE, RESERVE_BYTES = "reserve", 8_000_000  # deleting rows takes room too, so some is held back in a file
SPARE_BYTES = 2_000_000  # of free pages in the database, for new hits
_DROP = "delete from thumbnails where rowid in (select rowid from thumbnails where {} order by rowid limit 100)"
_NOT_WAITING = f"not in (select hit from outbox where destination = '{outbox.HUB}' and refused is null)"

log = logging.getLogger("fanlight")


def expire(store: Store, keep_days: int | None = None) -> None:
    """A `keep_days` is remembered, or a command run without the site's settings would delete what they keep."""
    with store.writing() as db:
        if keep_days:
            state.put(db, "keep_days", keep_days)
        lived = retention_clock.read(db, store.clock)
        oldest = lived - state.get(db, "keep_days", KEEP_DAYS) * DAY
        expired = db.execute(f"delete from hits where lived < ? and id {_NOT_WAITING}", [oldest]).rowcount
        sql = "delete from outbox where lived < ? and (destination != ? or refused is not null)"
        if unsent := db.execute(sql, [oldest, outbox.HUB]).rowcount:
            words = f"{unsent} records expired that were refused, or that a broker or webhook never took"
            audit.note(db, words)
            log.warning(words)
        counts.drop_thin_hours(db, store.clock.now())
        damage.expire(db, store.folder, lived, oldest)
    if expired:
        store.checkpoint()


def scrub_if_due(store: Store) -> None:
    """Clear the last traces of the people and photos that have been deleted."""
    with store.reading() as db:
        gone = dict(db.execute("select id, uid from unscrubbed").fetchall())
    if not gone:
        return
    # Taking the scratch folder empties it of what a backup that was cut off has left.
    with damage.scratch(store.folder), store.writing() as db:
        damage.erase(db, store.folder, list(gone.values()))
    if shutil.disk_usage(store.folder).free < 2 * (store.folder / FILE).stat().st_size:
        raise FullError("What was erased may leave traces until the disk has room for twice the database")
    store.scrub()
    with store.writing() as db:
        db.execute("delete from unscrubbed where id <= ?", [max(gone)])


def release_reserve(folder: Path) -> bool:
    """Returns whether the disk was full. On a full one, SQLite cannot even open a database."""
    if is_full := folder.is_dir() and shutil.disk_usage(folder).free < RESERVE_BYTES / 2:
        (folder / RESERVE).unlink(missing_ok=True)
    return is_full


def make_room(store: Store) -> None:
    """Free pages in the database by dropping the oldest thumbnails: first those that no hub is waiting for."""
    if release_reserve(store.folder):
        with suppress(FullError):
            store.checkpoint()
    while _spare_bytes(store) < SPARE_BYTES:
        with store.writing() as db:
            dropped = db.execute(_DROP.format(f"hit {_NOT_WAITING}")).rowcount
            if not dropped and shutil.disk_usage(store.folder).free < RESERVE_BYTES / 2:
                dropped = db.execute(_DROP.format("true")).rowcount
        if not dropped:
            return
        store.checkpoint()


def _spare_bytes(store: Store) -> int:
    with store.reading() as db:
        sql = "select freelist_count * page_size from pragma_freelist_count, pragma_page_size"
        return db.execute(sql).fetchone()[0]


class Upkeep:
    """One round of all this, for a service to call about once a second."""

    def __init__(self, keep_days: int | None) -> None:
        self._keep_days, self._expired_at, self._scrub_at = keep_days, float("-inf"), float("-inf")

    def __call__(self, store: Store) -> None:
        free, reserve = shutil.disk_usage(store.folder).free, store.folder / RESERVE
        if free < LOW_DISK:
            make_room(store)
        if free > 2 * RESERVE_BYTES and not reserve.exists():
            with reserve.open("wb") as file:
                file.writelines([bytes(RESERVE_BYTES // 100)] * 100)
        ledger.correct_times(store)
        if store.clock.uptime() - self._expired_at > EXPIRE_SECONDS:
            expire(store, self._keep_days)
            self._expired_at = store.clock.uptime()
        if (start := store.clock.uptime()) >= self._scrub_at:
            scrub_if_due(store)
            # Writers wait for a rewrite, so a run of erasures may keep them waiting a tenth of the time at most.
            self._scrub_at = start + 10 * (store.clock.uptime() - start)
