"""How each door is, and an alert when one falls silent."""

import logging
import secrets
from typing import Any

from fanlight.core.checks import Check
from fanlight.core.clock import DAY, in_words, iso_time
from fanlight.core.settings import Settings
from fanlight.hub import doors, feed
from fanlight.hub.doors import Door
from fanlight.store import audit, outbox, retention_clock, state
from fanlight.store.database import Store

RESTORE_SHOWN = 7 * DAY

log = logging.getLogger("fanlight")


def is_silent(door: Door, now: float, settings: Settings) -> bool:
    """A door that was last heard of by stick is silent only once its gallery must be stale."""
    by_stick = door.report and door.report["by_stick"]
    patience = settings.sync.stale_days * DAY if by_stick else settings.hub.silent_minutes * 60
    return door.token_hash is not None and now - (door.last_contact or door.added_at) > patience


def listing(store: Store, settings: Settings) -> list[dict[str, Any]]:
    with store.reading() as db:
        found, latest = doors.where(db), feed.revision(db)
    rows = []
    for door in found:
        report = door.report or {}
        rows.append(
            {
                "door": door.name,
                "groups": door.groups,
                "revoked": door.token_hash is None,
                "silent": is_silent(door, store.clock.now(), settings),
                "last_contact": door.last_contact and iso_time(door.last_contact),
                **{name: report.get(name) for name in ("version", "waiting", "revision")},
                "up_to_date": report.get("revision") == latest,
                "faults": [f"{name}: {text}" for name, ok, text in report.get("health", []) if not ok],
            }
        )
    return rows


def raise_alerts(store: Store, settings: Settings) -> None:
    now = store.clock.now()
    with store.reading() as db:
        changed = [
            door for door in doors.where(db, "token_hash is not null") if is_silent(door, now, settings) != door.alerted
        ]
    for door in changed:
        with store.writing() as db:
            db.table("doors").update(door.name, {"alerted": not door.alerted})
            audit.note(db, words := f"door {door.name} {'is back' if door.alerted else 'has fallen silent'}")
            what = "door_back" if door.alerted else "door_silent"
            alert = {"id": secrets.token_hex(16), "time": now, "door": door.name, "what": what}
            outbox.add(db, settings.listeners, "alert", alert, retention_clock.read(db, store.clock))
        log.warning(words)


def checks(store: Store, settings: Settings) -> list[Check]:
    now = store.clock.now()
    with store.reading() as db:
        active, restored_at = doors.where(db, "token_hash is not null"), state.get(db, "restored_at")
    silent = [door.name for door in active if is_silent(door, now, settings)]
    names = ", ".join(silent[:10]) + (f" and {len(silent) - 10} more" if len(silent) > 10 else "")
    found = [
        Check("Doors", not silent, f"Silent: {names}." if silent else f"{len(active)} invited, and none is silent.")
    ]
    if restored_at and now - restored_at < RESTORE_SHOWN:
        advice = (
            "Erasures and hits come back from the doors. Enrolments and changes of consent since the backup do not."
        )
        found.append(
            Check("Restore", False, f"A restore from a backup was noticed {in_words(now - restored_at)} ago. {advice}")
        )
    return found
