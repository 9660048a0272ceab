"""Keeps the registers up to date: the marks that are due, the classes that take everyone, and retention."""

import math

from fanlight.attendance import marking, membership
from fanlight.core.settings import Settings
from fanlight.store import upkeep
from fanlight.store.database import Store

JOB = "Registers"
SLOW_JOBS_SECONDS = 60
BATCHES = 20  # in a round, so that a service can stop in the middle of a backlog


def bring_up_to_date(store: Store, settings: Settings, batches: int = 2**62) -> bool:
    """What must be done before marks are read. Returns whether all of it was."""
    membership.add_newcomers(store)
    return marking.catch_up(store, settings, batches)


class RegisterUpkeep:
    """One round, for a service to call about once a second."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._slow_jobs_at = settings, -math.inf

    def __call__(self, store: Store) -> None:
        if not store.leads(JOB):
            return
        if store.clock.uptime() - self._slow_jobs_at > SLOW_JOBS_SECONDS:
            membership.add_newcomers(store)
            upkeep.expire_marks(store, self._settings.attendance.keep_marks_days)
            self._slow_jobs_at = store.clock.uptime()
        marking.catch_up(store, self._settings, BATCHES)
