"""Writes down when the door is watching, so that a register can tell "not seen" from "nobody was looking"."""

import threading
from collections.abc import Callable
from dataclasses import replace

from fanlight.attendance.coverage import MAX_GAP, SAVE_SECONDS
from fanlight.store import door_places
from fanlight.store.database import Store
from fanlight.store.door_places import Watch


class WatchLog:
    """Records when the door is watching.

    It is called about once a second, but writes to the card only once a minute, and when something changes.
    """

    def __init__(self, is_watching: Callable[[], bool]) -> None:
        self._is_watching = is_watching
        self._span: tuple[float, float] | None = None  # by uptime, since the clock may not be set yet
        self._saved: Watch | None = None
        self._has_ended, self._busy = False, threading.Lock()

    def __call__(self, store: Store) -> None:
        with self._busy:
            self._note(store, not self._has_ended and self._is_watching())

    def end(self, store: Store) -> None:
        """Close the present watch, because the agent is stopping. Any thread may call it."""
        self(store)
        self._has_ended = True
        self(store)

    def _note(self, store: Store, is_watching: bool) -> None:
        now = store.clock.uptime()
        if self._span and (not is_watching or now - self._span[1] > MAX_GAP):  # or the machine was asleep
            self._save(store, is_over=True)
            self._span = self._saved = None
        if is_watching:
            self._span = self._span[0] if self._span else now, now
            if not self._saved or abs(store.clock.now() - self._saved.until) >= SAVE_SECONDS:
                self._save(store, is_over=False)

    def _save(self, store: Store, is_over: bool) -> None:
        if not self._span or not store.clock.trusted:
            return
        booted_at = store.clock.now() - store.clock.uptime()
        since = self._saved.since if self._saved else booted_at + self._span[0]
        watch = Watch("", since, max(since, booted_at + self._span[1]), "closed" if is_over else "open")
        with store.writing():
            if not self._saved and (last := door_places.last_watch(store)) and last.state == "open":
                door_places.save_watches(store, [replace(last, state="closed")])  # it was cut off
            door_places.save_watches(store, [watch])
        self._saved = watch
