"""Brings the people on record into line with a new roster."""

import datetime
from dataclasses import dataclass

from fanlight.core.errors import RosterError
from fanlight.gallery import consent
from fanlight.gallery.roster import Roster
from fanlight.store import groups, people
from fanlight.store.database import Store


@dataclass(frozen=True)
class RosterDiff:
    """What an import would change about those who are already on record."""

    updates: dict[str, dict[str, str | None]]  # by person: the fields that differ
    withdrawn: list[str]  # the roster says that they do not consent
    left: list[str]  # still matched, but not in the roster
    lapsed: list[str]  # back in the roster, which has no expiry column to renew them with


def compare(store: Store, roster: Roster) -> RosterDiff:
    changes = RosterDiff({}, [], [], [])
    for held in people.listing(store):
        if held.from_hub:
            if held.id in roster:
                raise RosterError(f"{held.id} comes from the hub, so this roster belongs there, not at a door")
        elif held.consent_state == "withdrawn":
            continue
        elif listed := roster.people.get(held.id):
            wanted: dict[str, str | None] = {"name": listed.name or held.name, "consent": listed.consent}
            if roster.has_expiry:
                wanted["expires"] = listed.expires.isoformat() if listed.expires else None
            elif held.expired:
                changes.lapsed.append(held.id)
            if differing := {field: value for field, value in wanted.items() if getattr(held, field) != value}:
                changes.updates[held.id] = differing
        elif held.id in roster.refusing:
            changes.withdrawn.append(held.id)
        elif held.id not in roster and not held.expired:
            changes.left.append(held.id)
    return changes


def apply(store: Store, changes: RosterDiff, retire: bool) -> None:
    """Make the changes. With `retire`, those who left expire as of yesterday. Nothing is erased."""
    yesterday = (datetime.date.today() - datetime.timedelta(days=1)).isoformat()
    with store.writing():
        for person, fields in changes.updates.items():
            if words := fields.pop("consent", None):
                consent.give(store, person, words)
            if fields:
                people.change(store, person, f"{', '.join(fields)} changed by a roster", **fields)
        for person in changes.withdrawn:
            consent.withdraw(store, person, "Withdrawn by a roster")
        for person in changes.left if retire else []:
            people.change(store, person, "retired", expires=yesterday)


def add_to_groups(store: Store, roster: Roster, names: tuple[str, ...]) -> None:
    """Add those of the roster who are already enrolled to these groups, with or without a new photo."""
    with store.writing():
        for person in people.with_ids(store, roster.people if names else []):
            groups.join(store, person, names)
