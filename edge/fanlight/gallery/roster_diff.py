"""Brings the people on record into line with a new roster."""

import datetime
from dataclasses import dataclass, replace

from fanlight.core.errors import RosterError
from fanlight.gallery import people
from fanlight.gallery.roster import Roster
from fanlight.store.database import Store


@dataclass(frozen=True)
class RosterDiff:
    updates: dict[str, dict[str, str | None]]  # by person: the fields that differ
    withdrawn: list[str]  # still matched, but the roster says that they do not consent
    left: list[str]  # still matched, but not in the roster
    lapsed: list[str]  # back in the roster, which has no expiry column to renew them with


def compare(store: Store, roster: Roster) -> RosterDiff:
    changes = RosterDiff({}, [], [], [])
    for held in people.listing(store):
        if held["from_hub"]:
            if held["id"] in roster:
                raise RosterError(f"{held['id']} comes from the hub, so this roster belongs there, not at a door")
        elif listed := roster.people.get(held["id"]):
            wanted: dict[str, str | None] = {"name": listed.name or held["name"], "consent": listed.consent}
            if roster.has_expiry:
                wanted["expires"] = listed.expires.isoformat() if listed.expires else None
            elif held["expired"]:
                changes.lapsed.append(held["id"])
            if differing := {field: value for field, value in wanted.items() if held[field] != value}:
                changes.updates[held["id"]] = differing
        elif held["id"] in roster.refusing and not held["expired"]:
            changes.withdrawn.append(held["id"])
        elif held["id"] not in roster and not held["expired"]:
            changes.left.append(held["id"])
    return changes


def apply(store: Store, changes: RosterDiff, retire: bool) -> None:
    """Those who withdrew, and with `retire` those who left, expire as of yesterday. Nothing is erased."""
    ended: dict[str, str | None] = {"expires": (datetime.date.today() - datetime.timedelta(days=1)).isoformat()}
    with store.writing() as db:
        for person, fields in changes.updates.items():
            people.update(db, person, fields, f"{', '.join(fields)} changed by a roster")
        for person in changes.withdrawn:
            people.update(db, person, ended, "consent withdrawn by a roster")
        for person in changes.left if retire else []:
            people.update(db, person, ended, "retired")


def add_to_groups(store: Store, roster: Roster, groups: tuple[str, ...]) -> None:
    """Those of the roster who are already enrolled, with or without a new photo."""
    with store.writing() as db:
        for person in roster.people.values() if groups else []:
            if db.table("people").count_where("id = ?", [person.id]):
                people.add_if_new(db, replace(person, groups=groups))
