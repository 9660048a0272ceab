"""Notes each door's calls, sums up the fleet's health, and raises an alert when a door falls silent."""

import logging
import secrets
from collections import Counter
from collections.abc import Sequence

from fanlight.core.checks import Check
from fanlight.core.clock import DAY, in_words
from fanlight.core.hub_settings import EXPRESSIONS
from fanlight.core.settings import Settings
from fanlight.hub import door_status
from fanlight.hub.door_status import CONTACT_SECONDS, SYNC_CHECK, DoorStatus, State, is_silent
from fanlight.store import audit, doors, outbox, retention_clock, state
from fanlight.store.database import Store
from fanlight.store.doors import Door, DoorReport
from fanlight.sync import wire

RESTORE_SHOWN = 7 * DAY
MAX_NAMES = 10  # of doors in one sentence
PROBLEMS: dict[State, str] = {
    "silent": "Silent",
    "faulty": "Needing attention",
    "stopped": "Stopped",
    "unknown": "Not known to be watching",
    "invited": "Yet to join",
}

log = logging.getLogger("fanlight")


def heard_from(store: Store, door: Door, report: wire.SentReport | None, seconds: float = CONTACT_SECONDS) -> None:
    """Note a door's call. It is written at once only if it is news, since hundreds of doors call every few seconds."""
    said, now = DoorReport.of(report.model_dump()) if report else door.report, store.clock.now()
    if door.last_contact is None or abs(now - door.last_contact) >= seconds or _gist(said) != _gist(door.report):
        is_failing = said and any(check.name == SYNC_CHECK and not check.ok for check in said.health)
        has_called_lately = now - (door.last_contact or 0) < 4 * CONTACT_SECONDS
        failing_since = (has_called_lately and door.failing_since) or now if is_failing else None
        doors.note(store, door, last_contact=now, failing_since=failing_since, **({"report": said} if report else {}))


def _gist(report: DoorReport | None) -> object:
    return report and vars(report) | {"health": [(check.name, check.ok) for check in report.health]}


def raise_alerts(store: Store, settings: Settings) -> None:
    """Tell the log and the listeners of each door that has fallen silent, or is back."""
    now = store.clock.now()

    def is_news(door: Door) -> bool:
        return is_silent(door, now, settings) != door.alerted

    for name in [door.name for door in doors.listing(store, revoked_too=False) if is_news(door)]:
        with store.writing():
            if not is_news(door := doors.require(store, name)):  # another of the hub's processes was quicker
                continue
            doors.change(store, name, alerted=not door.alerted)
            audit.note(store, words := f"door {name} {'is back' if door.alerted else 'has fallen silent'}")
            what = "door_back" if door.alerted else "door_silent"
            alert = {"id": secrets.token_hex(16), "time": now, "door": name, "what": what}
            outbox.add(store, settings.listeners, "alert", alert, retention_clock.read(store))
        log.warning(words)


def named(names: Sequence[str]) -> str:
    """Some doors' names, for a sentence."""
    return ", ".join(names[:MAX_NAMES]) + (f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else "")


def may_read_expressions(store: Store) -> list[str]:
    """The doors that have not said that they run with expressions off."""
    return [
        door.name
        for door in doors.listing(store, revoked_too=False)
        if (door.machine is not None or door.groups_sent)
        and not (door.report and door.report.settings and door.report.settings.values.get(EXPRESSIONS) == "false")
    ]


def _doors_check(listed: Sequence[DoorStatus]) -> Check:
    states = Counter(door.state for door in listed)
    problems = [
        f"{words}: {named([door.door for door in listed if door.state == problem])}."
        for problem, words in PROBLEMS.items()
        if states[problem]
    ]
    others = [f"{states['well']:,} well."] if states["well"] else []
    if states["by stick"]:
        others.append(f"{states['by stick']:,} by stick, so the hub cannot tell how they are now.")
    return Check("Doors", not problems, " ".join(problems + others) or "None is in use.")


def checks(store: Store, settings: Settings) -> list[Check]:
    now, found = store.clock.now(), [_doors_check(door_status.listing(store, settings))]
    if (restored_at := state.RESTORED_AT.get(store)) and now - restored_at < RESTORE_SHOWN:
        advice = "Erasures, withdrawals and hits come back from the doors. Other changes since the backup do not."
        found.append(
            Check("Restore", False, f"A restore from a backup was noticed {in_words(now - restored_at)} ago. {advice}")
        )
    return found
