"""How long this data folder has lived, in seconds. Retention goes by it, so that a jump of the clock purges nothing.

While the machine is on, it follows the uptime. Time spent off counts once a trusted clock says how long that was.
"""

from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import DAY, HOUR, Clock
from fanlight.store import state

MAX_OFF_SECONDS = 366 * DAY  # a clock that says more is likelier to be wrong


def read(db: Database, clock: Clock) -> float:
    """Call this inside a transaction that may write."""
    saved = state.get(db, "odometer", {"boot": None, "lived": 0, "born": None, "vouched": False})
    current, uptime = dict(saved), clock.uptime()
    if current["boot"] != clock.boot:
        current |= {"boot": clock.boot, "at_boot": current["lived"] - uptime, "vouched": False}
    if clock.trusted and not current["vouched"]:
        off = 0 if current["born"] is None else clock.now() - current["born"] - (current["at_boot"] + uptime)
        if 0 < off < MAX_OFF_SECONDS:
            current["at_boot"] += off
            db.execute("update hits set lived = lived + ? where doubted = ?", [off, clock.boot])
        current["vouched"] = True
    lived = current["at_boot"] + uptime
    if current != saved or lived - saved["lived"] > HOUR:
        state.put(
            db,
            "odometer",
            current | {"lived": lived, "born": clock.now() - lived if clock.trusted else current["born"]},
        )
    return lived


def last_read(db: Database, clock: Clock) -> float:
    """The same without writing, and so a little short until `read` has been called in this boot."""
    return reading(state.get(db, "odometer"), clock)


def reading(saved: dict[str, Any] | None, clock: Clock) -> float:
    if saved is None:
        return 0
    return saved["at_boot"] + clock.uptime() if saved["boot"] == clock.boot else saved["lived"]
