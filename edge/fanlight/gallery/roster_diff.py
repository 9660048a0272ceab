"""Brings the people on record into line with a new roster."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from fanlight.core.errors import SheetError
from fanlight.core.text import id_key, searchable
from fanlight.gallery import consent
from fanlight.gallery.roster import Roster, Row, blaming
from fanlight.gallery.roster_consent import RosterConsent, Verdict
from fanlight.store import erased, groups, people
from fanlight.store.database import Store
from fanlight.store.people import Person

Change = Literal["gained", "withdrawn", "lapsed", "expired"]
CHANGES: dict[Change, str] = {
    "gained": "Gaining consent",
    "withdrawn": "Losing consent, by withdrawal",
    "lapsed": "Losing consent until they answer",
    "expired": "Losing consent, by an expiry date that has passed",
}


@dataclass(frozen=True)
class PersonUpdate:
    """What a roster changes in one person's record."""

    person: Person
    fields: dict[str, str | None]  # of name and expires, those that differ
    verdict: Verdict | None  # if it differs from their consent

    @property
    def change(self) -> Change | None:
        """Whether they gain consent, or how they lose it."""
        before, after = self.person, replace(self.person, expires=self.fields.get("expires", self.person.expires))
        if self.verdict and self.verdict.meaning != "yes":
            return "withdrawn" if self.verdict.meaning == "no" else "lapsed"
        if before.consent_state != "given":
            return "gained" if self.verdict else None
        return None if before.expired == after.expired else "expired" if after.expired else "gained"


@dataclass(frozen=True)
class RosterDiff:
    """What an import would change about those who are already on record, and what it leaves as it is."""

    updates: list[PersonUpdate] = field(default_factory=list)
    listed: list[Person] = field(default_factory=list)  # on record and in the roster
    left: list[str] = field(default_factory=list)  # on record and not ended, but not in the roster
    still_expired: list[str] = field(default_factory=list)  # the roster has no expiry column to renew them with
    still_ended: list[str] = field(default_factory=list)  # the roster says yes, but they withdrew or were erased
    refusals: dict[str, str] = field(default_factory=dict)  # by id, the words of those who never agreed and say no
    misspelt: dict[str, str] = field(default_factory=dict)  # ids in the roster, and those on record that they stand for


def compare(store: Store, roster: Roster, reading: RosterConsent) -> RosterDiff:
    """Find what a roster would change.

    A row whose id is only like a person's, as 7123 is like 007123, can end their consent but never give it.
    """
    diff = RosterDiff()
    with store.reading(), blaming(roster.name):
        held: dict[str, Person] = {person.id: person for person in people.listing(store)}
        _refuse_contradictions(roster, reading, held)
        for row, person in _matches(store, roster, held):
            if person.from_hub:
                raise SheetError(f"{person.id} comes from the hub, so this roster belongs there, not at a door")
            verdict = reading.verdict(row)
            if row.id == person.id:
                diff.listed.append(person)
                update = PersonUpdate(person, _fields(roster, row, person), _news(verdict, person))
                if person.expired and not roster.has_expiry and (not verdict or verdict.meaning == "yes"):
                    diff.still_expired.append(person.id)
            else:
                diff.misspelt[row.id] = person.id
                update = PersonUpdate(
                    person, {}, _news(verdict, person) if verdict and verdict.meaning != "yes" else None
                )
            if verdict and verdict.meaning == "no" and not person.consented_at and person.consent != verdict.words:
                diff.refusals[person.id] = verdict.words
            if update.fields or update.verdict:
                diff.updates.append(update)
        seen = {*roster.rows, *diff.misspelt.values()}
        diff.left.extend(each.id for each in held.values() if not (each.id in seen or each.has_ended or each.from_hub))
        agreeing = [row.id for row in roster.rows.values() if (said := reading.verdict(row)) and said.meaning == "yes"]
        diff.still_ended.extend(sorted(consent.barred(store, agreeing)))
    return diff


def _matches(store: Store, roster: Roster, held: dict[str, Person]) -> Iterator[tuple[Row, Person]]:
    """Each row that is about someone on record. Those with the very id come first, so that a no has the last word."""
    yield from ((row, held[row.id]) for row in roster.rows.values() if row.id in held)
    unknown = [row for row in roster.rows.values() if row.id not in held]
    renamed, by_key = erased.present_ids(store, [row.id for row in unknown]), defaultdict(list)
    for person in held.values():
        by_key[id_key(person.id)].append(person)
    for row in unknown:
        alike = by_key.get(id_key(row.id)) or ([held[renamed[row.id]]] if row.id in renamed else [])
        alike = [each for each in alike if each.name == each.id or _may_be_one(row.name, each.name)]
        if len(alike) > 1:
            raise SheetError(f"row {row.number}: {row.id} could be {' or '.join(each.id for each in alike)}")
        yield from ((row, person) for person in alike)


def _may_be_one(name: str | None, other: str | None) -> bool:
    return not name or not other or not set(searchable(name).split()).isdisjoint(searchable(other).split())


def _refuse_contradictions(roster: Roster, reading: RosterConsent, held: dict[str, Person]) -> None:
    """Refuse rows such as 7123 and 007123 that disagree, unless they are shown to be two people."""
    first: dict[str, Row] = {}
    for row in roster.rows.values():
        other = first.setdefault(id_key(row.id), row)
        if other is row or not _may_be_one(row.name, other.name) or (row.id in held and other.id in held):
            continue
        if len({verdict and verdict.meaning for verdict in map(reading.verdict, (row, other))}) > 1:
            raise SheetError(f"rows {other.number} and {row.number} say different things of {other.id} or {row.id}")


def _fields(roster: Roster, row: Row, person: Person) -> dict[str, str | None]:
    wanted: dict[str, str | None] = {"name": row.name or person.name}
    if roster.has_expiry and person.consent_state != "withdrawn":
        wanted["expires"] = row.expires.isoformat() if row.expires else None
    return {name: value for name, value in wanted.items() if getattr(person, name) != value}


def _news(verdict: Verdict | None, person: Person) -> Verdict | None:
    """The verdict, if it changes anything. Nothing in a roster changes a withdrawal."""
    if not verdict or person.consent_state == "withdrawn":
        return None
    is_given = person.consent_state == "given"
    ever_agreed = bool(person.consented_at)  # a no from someone who is only on a register has nothing to withdraw
    changes = {"no": ever_agreed, "pending": is_given, "yes": not is_given or person.consent != verdict.words}
    return verdict if changes[verdict.meaning] else None


def apply(store: Store, diff: RosterDiff, joining: tuple[str, ...], retire: bool) -> None:
    """Make the changes, in the transaction that found them. With `retire`, those who left expire as of yesterday."""
    record = {"yes": consent.give, "no": consent.withdraw, "pending": consent.lapse}
    yesterday = (datetime.date.today() - datetime.timedelta(days=1)).isoformat()
    for update in diff.updates:
        if update.fields:
            people.change(store, update.person.id, f"{', '.join(update.fields)} changed by a roster", **update.fields)
        if update.verdict:
            record[update.verdict.meaning](store, update.person.id, update.verdict.words)
    for refuser, words in diff.refusals.items():
        consent.note_refusal(store, refuser, words)
    for person in diff.listed if joining else []:
        groups.join(store, person, joining)
    for leaver in diff.left if retire else []:
        people.change(store, leaver, "retired", expires=yesterday)
