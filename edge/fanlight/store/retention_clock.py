"""Seconds since the data was made, by a clock that nobody sets. Retention goes by it, so a wrong time purges nothing.

While the machine is on, it follows the uptime. Time spent off counts once a trusted clock says how long that was.
"""

from dataclasses import replace

from fanlight.core.clock import DAY, HOUR, Clock
from fanlight.store import state
from fanlight.store.database import Store
from fanlight.store.state import ClockReading

MAX_OFF_SECONDS = 366 * DAY  # a clock that says more is likelier to be wrong


def advanced(saved: ClockReading, clock: Clock) -> tuple[ClockReading, float]:
    """A saved reading brought up to now, and the time spent off that this has added."""
    uptime, off = clock.uptime(), 0.0
    if saved.boot != clock.boot:
        saved = replace(saved, boot=clock.boot, at_boot=saved.lived - uptime, vouched=False)
    if clock.trusted and not saved.vouched:
        off = 0 if saved.born is None else clock.now() - saved.born - (saved.at_boot + uptime)
        off = off if 0 < off < MAX_OFF_SECONDS else 0
        saved = replace(saved, at_boot=saved.at_boot + off, vouched=True)
    time = saved.at_boot + uptime
    return replace(saved, lived=time, born=clock.now() - time if clock.trusted else saved.born), off


def read(store: Store) -> float:
    """The retention clock's time now, without writing anything."""
    return advanced(state.RETENTION_CLOCK.get(store), store.clock)[0].lived


def tick(store: Store) -> float:
    """The retention clock's time now. It is also saved, if the last saving is an hour old or from another boot."""
    with store.writing():
        saved = state.RETENTION_CLOCK.get(store)
        now, off = advanced(saved, store.clock)
        if off:
            store.db.execute("update hits set lived = lived + ? where doubted = ?", [off, now.boot])
        if (now.boot, now.vouched) != (saved.boot, saved.vouched) or now.lived - saved.lived > HOUR:
            state.RETENTION_CLOCK.set(store, now)
    return now.lived
