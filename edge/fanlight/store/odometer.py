"""How long this data folder has lived, in seconds. Retention goes by it, so that a jump of the clock purges nothing.

While the machine is on, it follows the uptime. Time spent off counts once a trusted clock says how long that was.
"""

from typing import Any

from sqlite_utils import Database

from fanlight.core.clock import DAY, HOUR, Clock
from fanlight.store import facts

LONGEST_OFF = 366 * DAY  # a clock that says more is likelier to be wrong


def read(db: Database, clock: Clock) -> float:
    """Call this inside a transaction that may write."""
    saved = facts.get(db, "odometer", {"boot": None, "lived": 0, "born": None, "vouched": False})
    state, uptime = dict(saved), clock.uptime()
    if state["boot"] != clock.boot:
        state |= {"boot": clock.boot, "at_boot": state["lived"] - uptime, "vouched": False}
    if clock.trusted and not state["vouched"]:
        off = 0 if state["born"] is None else clock.now() - state["born"] - (state["at_boot"] + uptime)
        if 0 < off < LONGEST_OFF:
            state["at_boot"] += off
            db.execute("update hits set lived = lived + ? where doubted = ?", [off, clock.boot])
        state["vouched"] = True
    lived = state["at_boot"] + uptime
    if state != saved or lived - saved["lived"] > HOUR:
        facts.put(
            db, "odometer", state | {"lived": lived, "born": clock.now() - lived if clock.trusted else state["born"]}
        )
    return lived


def last_read(db: Database, clock: Clock) -> float:
    """The same without writing, and so a little short until `read` has been called in this boot."""
    return reading(facts.get(db, "odometer"), clock)


def reading(saved: dict[str, Any] | None, clock: Clock) -> float:
    if saved is None:
        return 0
    return saved["at_boot"] + clock.uptime() if saved["boot"] == clock.boot else saved["lived"]
