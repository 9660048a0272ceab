"""Keeps the stored data in order: retention, the traces of erasure, and room on the disk."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from fanlight.core.clock import DAY, local_time
from fanlight.core.errors import FullError
from fanlight.core.machine import LOW_DISK
from fanlight.store import audit, counts, damage, door_places, erased, hits, lessons, outbox, retention_clock, state
from fanlight.store.database import Store

EXPIRE_SECONDS = 600
RESERVE, RESERVE_BYTES = "reserve", 8_000_000  # deleting rows takes room too, so some is held back in a file
SPARE_BYTES = 2_000_000  # of free pages in the database, for new hits

log = logging.getLogger("fanlight")


def expire(store: Store, keep_days: int | None = None) -> None:
    """Delete what has been kept for long enough.

    A `keep_days` is remembered, or a command run without the site's settings would delete what they keep.
    """
    with store.writing():
        if keep_days:
            state.KEEP_DAYS.set(store, keep_days)
        now = retention_clock.tick(store)
        oldest = now - state.KEEP_DAYS.get(store) * DAY
        if unsent := outbox.expire(store, oldest):
            words = f"{unsent} records expired that were refused, or that a broker or webhook never took"
            audit.note(store, words)
            log.warning(words)
        counts.drop_thin_hours(store)
        damage.expire(store, now, oldest)
    if hits.expire(store, oldest):
        store.db.checkpoint()


def expire_marks(store: Store, keep_days: int | None = None) -> None:
    """Delete old lessons with their marks. `keep_days` is remembered, as for hits.

    It goes by the calendar, but at no more than twice the retention clock's pace, so a wrong date purges nothing.
    """
    if keep_days and keep_days != state.KEEP_MARKS_DAYS.get(store):
        state.KEEP_MARKS_DAYS.set(store, keep_days)
        state.MARKS_EXPIRED_AT.clear(store)
    if not store.clock.trusted:
        return
    now, lived, last = store.clock.now(), retention_clock.read(store), state.MARKS_EXPIRED_AT.get(store)
    now = min(now, last[0] + 2 * (lived - last[1])) if last else now
    if not last or abs(now - last[0]) > DAY:
        lessons.expire(store, local_time(oldest := max(now - state.KEEP_MARKS_DAYS.get(store) * DAY, DAY)))
        door_places.expire(store, oldest)
        state.MARKS_EXPIRED_AT.set(store, (now, lived))


def scrub_if_due(store: Store) -> None:
    """Clear the last traces of the people and photos that have been deleted."""
    last, uids, hashes = erased.unscrubbed(store)
    if not last:
        return
    # Taking the scratch folder empties it of what a backup that was cut off has left.
    with damage.scratch(store.folder):
        damage.erase(store, uids, hashes)
    store.db.scrub(last)


def release_reserve(folder: Path) -> bool:
    """Free the room that was held back, if the disk is full: SQLite could not even open. Returns whether it was."""
    if is_full := folder.is_dir() and shutil.disk_usage(folder).free < RESERVE_BYTES / 2:
        (folder / RESERVE).unlink(missing_ok=True)
    return is_full


def make_room(store: Store) -> None:
    """Free pages in the database by dropping the oldest thumbnails: first those that no hub is waiting for."""
    if release_reserve(store.folder):
        with suppress(FullError):
            store.db.checkpoint()
    while store.db.spare_bytes() < SPARE_BYTES:
        dropped = hits.drop_oldest_thumbnails(store, even_if_waiting=False)
        if not dropped and shutil.disk_usage(store.folder).free < RESERVE_BYTES / 2:
            dropped = hits.drop_oldest_thumbnails(store, even_if_waiting=True)
        if not dropped:
            return
        store.db.checkpoint()


class Upkeep:
    """Keeps the stored data in order, in rounds that a service calls about once a second."""

    def __init__(self, keep_days: int | None) -> None:
        self._keep_days, self._expired_at, self._scrub_at = keep_days, float("-inf"), float("-inf")

    def __call__(self, store: Store) -> None:
        free, reserve = shutil.disk_usage(store.folder).free, store.folder / RESERVE
        if free < LOW_DISK:
            make_room(store)
        if free > 2 * RESERVE_BYTES and not reserve.exists():
            with reserve.open("wb") as file:
                file.writelines([bytes(RESERVE_BYTES // 100)] * 100)
        hits.correct_times(store)
        if store.clock.uptime() - self._expired_at > EXPIRE_SECONDS:
            expire(store, self._keep_days)
            self._expired_at = store.clock.uptime()
        if (start := store.clock.uptime()) >= self._scrub_at:
            scrub_if_due(store)
            # Writers wait for a rewrite, so a run of erasures may keep them waiting a tenth of the time at most.
            self._scrub_at = start + 10 * (store.clock.uptime() - start)
