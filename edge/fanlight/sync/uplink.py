"""Keeps a running door in step with its hub, from whenever it joins one."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from fanlight.core.checks import Check
from fanlight.core.clock import DAY, HOUR, in_words
from fanlight.core.errors import FanlightError, SyncError, TokenError, UnreachableError
from fanlight.core.files import locked
from fanlight.core.settings import SyncSettings
from fanlight.gallery.matchers import Matcher
from fanlight.store import outbox, state
from fanlight.store.database import Store
from fanlight.store.workers import Worker
from fanlight.sync import joining, link

if TYPE_CHECKING:
    from fanlight.sync.client import Client

SLACK_SECONDS = 5  # that a sync may take before the last one counts as too old


class Uplink:
    """The worker that syncs with the hub, and what it says of how that goes."""

    def __init__(
        self,
        settings: SyncSettings,
        matcher: Matcher,
        health: Callable[[Store], list[Check]],
        listeners: Sequence[str] = (),
    ) -> None:
        self._settings, self._matcher, self._health, self._listeners = settings, matcher, health, listeners
        self._client: Client | None = None
        self._is_refused = False  # whether the last call failed for its token
        self.synced_at = -math.inf  # by uptime
        self.worker = Worker("Hub", self.round, min(0.5, settings.every_seconds))

    def round(self, store: Store) -> None:
        """Sync once. Hits go at once; the gallery is asked for when it is due."""
        if not link.has_hub(store.folder):
            return
        if self.worker.is_ending:
            self._finish(store)
            return
        waiting = outbox.waiting(store, outbox.HUB, 1)
        is_due = store.clock.uptime() - self.synced_at >= self._settings.every_seconds
        if not waiting and not is_due and not self.worker.last_error:
            return
        with locked(store.folder / joining.LOCK):
            try:
                self._sync(store, with_gallery=is_due or bool(self.worker.last_error))
            except FanlightError as error:
                self._is_refused = isinstance(error, TokenError)
                raise
            self._is_refused = False

    def _sync(self, store: Store, with_gallery: bool) -> None:
        client, failure = self._connect(store), None
        if with_gallery:  # the gallery first: erasures must not wait behind a backlog
            try:
                slack = min(HOUR, self._settings.stale_days * DAY / 10)
                client.take_gallery(store, self._matcher, self._own_health(store), slack)
                self.synced_at = store.clock.uptime()
            except (UnreachableError, TokenError):
                raise
            except FanlightError as error:  # it holds up no hit
                failure = error
        client.send_hits(store)
        if failure:
            raise failure

    def _finish(self, store: Store) -> None:
        """Send the last hits and counts, which would otherwise wait for the next start."""
        with locked(store.folder / joining.LOCK):
            (client := self._connect(store)).send_hits(store)
            client.say_stopped(store)

    def _own_health(self, store: Store) -> list[Check]:
        """The door's health for the hub, less the age of the last sync, which this very call makes untrue."""
        return [check for check in self._health(store) if check.name != "Last sync" or self.worker.last_error]

    def _connect(self, store: Store) -> "Client":
        from fanlight.sync.client import Client  # a door with no hub saves the time and the memory

        joined = link.require(store.folder)
        if self._client is None or self._client.link != joined:
            if self._client:
                self._client.close()
            self._client = Client(joined, listeners=self._listeners)
        return self._client

    def checks(self, store: Store) -> list[Check]:
        if not link.has_hub(store.folder):
            return [Check("Last sync", True, "This door has no hub, and keeps everything itself.")]
        running = state.RUNNING_SETTINGS.get(store)
        refused = (
            [Check("Settings", False, f"The hub's are not in force: {each}.") for each in running.refused]
            if running
            else []
        )
        return [
            Check("Last sync", *self._last_sync(store)),
            backlog_check(store, "Hits waiting", outbox.HUB),
            *refused[:3],
        ]

    def _last_sync(self, store: Store) -> tuple[bool, str]:
        if state.REVOKED_AT.get(store):
            return False, "The hub has revoked this door, and its people are erased here. Join with a new invitation."
        if self._is_refused and self._client:
            with suppress(SyncError):
                if link.require(store.folder).token != self._client.link.token:
                    return False, "This door has joined again, and will call the hub within a minute."
        elif state.BY_STICK.get(store):  # the gallery's age says when the next one is due
            return True, "By USB stick. The hub has not been reached since."
        since = store.clock.uptime() - self.synced_at
        last = "Not since this start." if math.isinf(since) else f"{in_words(since)} ago."
        last_error = f" {self.worker.last_error}." if self.worker.last_error else ""
        # A hub that hangs gives no error until the call times out.
        is_overdue = since > 2 * self._settings.every_seconds + SLACK_SECONDS
        return not last_error and not is_overdue, last + last_error


def backlog_check(store: Store, name: str, destination: str, last_error: str | None = None) -> Check:
    backlog = outbox.backlog(store, destination)
    text = f"{backlog.waiting:,} waiting to be sent." if backlog.waiting else "Nothing is waiting."
    text += f" {backlog.refused:,} refused ({backlog.reason})." if backlog.refused else ""
    return Check(name, not backlog.refused and not last_error, f"{text} {last_error}." if last_error else text)
