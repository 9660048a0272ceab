"""Keeps the registers up to date: the marks that are due, the classes that take everyone, and retention.

A door without classes never loads the code that marks, and so starts sooner.
"""

import math

from fanlight.core.clock import DAY
from fanlight.core.settings import Settings
from fanlight.store import classes, marks_due, upkeep
from fanlight.store.database import Store

JOB = "Registers"
SLOW_JOBS_SECONDS = 60
BATCHES = 20  # in a round, so that a service can stop in the middle of a backlog


def bring_up_to_date(store: Store, settings: Settings, batches: int = 2**62) -> bool:
    """Do what must be done before marks are read. Returns whether all of it was."""
    if not marks_due.waiting(store, 1) and not classes.missing_from_everyone(store):
        return True
    from fanlight.attendance import marking, membership

    membership.add_newcomers(store)
    return marking.catch_up(store, settings, batches)


def clear_old_backlog(store: Store, settings: Settings) -> None:
    """Make the overdue marks where no service has run for a while, since a hit cannot expire before that."""
    if any(each.time < store.clock.now() - DAY for each in marks_due.waiting(store, 1)):
        bring_up_to_date(store, settings, BATCHES)


class RegisterUpkeep:
    """Keeps the registers up to date, in rounds that a service calls about once a second."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._slow_jobs_at = settings, -math.inf

    def __call__(self, store: Store) -> None:
        if not store.leads(JOB):
            return
        if is_slow_round := store.clock.uptime() - self._slow_jobs_at > SLOW_JOBS_SECONDS:
            upkeep.expire_marks(store, self._settings.attendance.keep_marks_days)
            self._slow_jobs_at = store.clock.uptime()
        if is_slow_round or marks_due.waiting(store, 1):
            bring_up_to_date(store, self._settings, BATCHES)
