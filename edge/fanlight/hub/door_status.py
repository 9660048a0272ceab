"""How each door stands, as far as its hub knows."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from fanlight.core.clock import DAY, iso_time
from fanlight.core.hub_settings import tag_of
from fanlight.core.settings import Settings
from fanlight.hub import fleet_settings
from fanlight.store import changes, door_settings, doors, ended_tokens
from fanlight.store.database import Store
from fanlight.store.door_settings import ALL_DOORS
from fanlight.store.doors import Door, DoorReport

CONTACT_SECONDS = 30  # the least time between two writes of a door's last contact
LATE_SECONDS = 2 * CONTACT_SECONDS  # after this long without a call, what a door last said may no longer be true
SYNC_CHECK = "Last sync"  # a report that arrives may tell of a failure that its own arrival has just ended

State = Literal["silent", "faulty", "stopped", "unknown", "invited", "by stick", "well", "revoked", "removed"]
SettingsState = Literal["current", "pending", "refused", "unsupported", "unknown"]


@dataclass(frozen=True)
class DoorStatus:
    """A door as the fleet's list shows it."""

    door: str
    state: State
    groups: list[str]
    revoked: bool
    silent: bool
    late: bool
    last_contact: str | None
    version: str | None
    waiting: int | None
    people: int | None
    revision: int | None
    up_to_date: bool
    settings: SettingsState
    earlier_release: bool
    unerased: bool  # a machine that was revoked has not said that it erased the hub's people
    faults: list[str]
    page: str | None
    uid: str
    added_at: float


def syncs_by_stick(door: Door) -> bool:
    return door.report.by_stick if door.report else door.exported_at is not None


def is_silent(door: Door, now: float, settings: Settings) -> bool:
    """Whether it should have called by now. One that syncs by stick need only before its gallery is stale."""
    patience = settings.sync.stale_days * DAY if syncs_by_stick(door) else settings.hub.silent_minutes * 60
    return door.token_hash is not None and now - max(door.last_contact or 0, door.invited_at, door.added_at) > patience


def _is_late(door: Door, now: float) -> bool:
    """Whether a door has missed its calls. One that is set to call seldom is given that much longer."""
    pause = 0.0
    if door.report and door.report.settings:
        with suppress(KeyError, ValueError):
            pause = min(3600, float(door.report.settings.values["sync.every_seconds"]))
    return door.token_hash is not None and now - (door.last_contact or 0) > LATE_SECONDS + pause


def listing(store: Store, settings: Settings, removed_too: bool = False) -> list[DoorStatus]:
    with store.reading():
        return statuses(store, settings, [door for door in doors.listing(store) if removed_too or not door.removed])


def statuses(store: Store, settings: Settings, found: Collection[Door]) -> list[DoorStatus]:
    with store.reading():
        latest, given, unerased = changes.revision(store), door_settings.of(store), set(ended_tokens.not_erased(store))
    now, listed = store.clock.now(), []
    tags = {key: tag_of(fleet_settings.merged(settings, given[ALL_DOORS], given[key])) for key in {ALL_DOORS, *given}}
    for door in found:
        said, faults = door.report if door.token_hash else None, _faults(door)
        silent, late = is_silent(door, now, settings), _is_late(door, now)
        listed.append(
            DoorStatus(
                door=door.name,
                state=_state(door, silent, late, bool(faults)),
                groups=door.groups,
                revoked=door.token_hash is None,
                silent=silent,
                late=late,
                last_contact=iso_time(door.last_contact) if door.last_contact else None,
                version=said.version if said else None,
                waiting=said.waiting if said else None,
                people=said.people if said else None,
                revision=said.revision if said else None,
                up_to_date=bool(said and said.revision == latest and said.groups in (None, door.groups)),
                settings=_settings_state(said, tags.get(door.name, tags[ALL_DOORS])),
                earlier_release=bool(said and not said.takes_settings),
                unerased=door.name in unerased,
                faults=faults,
                page=said.page if said else None,
                uid=door.uid,
                added_at=door.added_at,
            )
        )
    return listed


def _faults(door: Door) -> list[str]:
    if not door.report or not door.token_hash:
        return []
    persists = door.failing_since is not None and (door.last_contact or 0) - door.failing_since > CONTACT_SECONDS
    return [f"{name}: {text}" for name, ok, text in door.report.health if not ok and (persists or name != SYNC_CHECK)]


def _state(door: Door, is_silent: bool, is_late: bool, has_faults: bool) -> State:
    """A door's state. Only a door whose running agent has lately vouched for its camera is well."""
    if not door.token_hash:
        return "removed" if door.removed else "revoked"
    if is_silent or has_faults:
        return "silent" if is_silent else "faulty"
    if syncs_by_stick(door):
        return "by stick"
    if not door.report:
        return "invited" if door.machine is None else "unknown"
    if door.report.stopped:
        return "stopped"
    return "well" if not is_late and any(check.name == "Camera" for check in door.report.health) else "unknown"


def _settings_state(said: DoorReport | None, tag: str) -> SettingsState:
    if said and not said.takes_settings:
        return "unsupported"
    if not said or not said.settings:
        return "unknown"
    return "pending" if said.settings.tag != tag else "refused" if said.settings.refused else "current"
