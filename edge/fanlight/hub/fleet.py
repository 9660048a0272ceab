"""How each door is, and an alert when one falls silent."""

import logging
import secrets
from dataclasses import dataclass

from fanlight.core.checks import Check
from fanlight.core.clock import DAY, in_words, iso_time
from fanlight.core.settings import Settings
from fanlight.store import audit, changes, doors, outbox, retention_clock, state
from fanlight.store.database import Store
from fanlight.store.doors import Door, DoorReport
from fanlight.sync import wire

RESTORE_SHOWN = 7 * DAY
CONTACT_SECONDS = 30  # the least time between two writes of a door's last contact
LATE_SECONDS = 2 * CONTACT_SECONDS  # after this long without a call, what a door last said may no longer be true

log = logging.getLogger("fanlight")


@dataclass(frozen=True)
class DoorStatus:
    """A door as the fleet's list shows it."""

    door: str
    groups: list[str]
    revoked: bool
    silent: bool
    late: bool
    last_contact: str | None
    version: str | None
    waiting: int | None
    revision: int | None
    up_to_date: bool
    faults: list[str]


def heard_from(store: Store, door: Door, report: wire.Report | None, seconds: float = CONTACT_SECONDS) -> None:
    """Note a door's call. It is written at once only if it is news, since hundreds of doors call every few seconds."""
    said, now = DoorReport.of(report.model_dump()) if report else door.report, store.clock.now()
    if door.last_contact is None or abs(now - door.last_contact) >= seconds or _gist(said) != _gist(door.report):
        doors.change(store, door.name, last_contact=now, report=said)


def _gist(report: DoorReport | None) -> object:
    return report and vars(report) | {"health": [(check.name, check.ok) for check in report.health]}


def is_silent(door: Door, now: float, settings: Settings) -> bool:
    """Whether it should have called by now. One that syncs by stick need only before its gallery is stale."""
    by_stick = door.report and door.report.by_stick
    patience = settings.sync.stale_days * DAY if by_stick else settings.hub.silent_minutes * 60
    return door.token_hash is not None and now - (door.last_contact or door.added_at) > patience


def listing(store: Store, settings: Settings) -> list[DoorStatus]:
    with store.reading():
        found, latest = doors.listing(store), changes.revision(store)
    return [
        DoorStatus(
            door=door.name,
            groups=door.groups,
            revoked=door.token_hash is None,
            silent=is_silent(door, store.clock.now(), settings),
            late=door.token_hash is not None and store.clock.now() - (door.last_contact or 0) > LATE_SECONDS,
            last_contact=iso_time(door.last_contact) if door.last_contact else None,
            version=report.version if (report := door.report) else None,
            waiting=report.waiting if report else None,
            revision=report.revision if report else None,
            up_to_date=bool(report and report.revision == latest),
            faults=[f"{check.name}: {check.text}" for check in (report.health if report else []) if not check.ok],
        )
        for door in found
    ]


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


def checks(store: Store, settings: Settings) -> list[Check]:
    now, active = store.clock.now(), doors.listing(store, revoked_too=False)
    silent = [door.name for door in active if is_silent(door, now, settings)]
    names = ", ".join(silent[:10]) + (f" and {len(silent) - 10} more" if len(silent) > 10 else "")
    found = [
        Check("Doors", not silent, f"Silent: {names}." if silent else f"{len(active)} invited, and none is silent.")
    ]
    if (restored_at := state.RESTORED_AT.get(store)) and now - restored_at < RESTORE_SHOWN:
        advice = "Erasures, withdrawals and hits come back from the doors. Other changes since the backup do not."
        found.append(
            Check("Restore", False, f"A restore from a backup was noticed {in_words(now - restored_at)} ago. {advice}")
        )
    return found
