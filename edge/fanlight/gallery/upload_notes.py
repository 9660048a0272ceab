"""What an import from a browser will do or has done, as notes that the page lists and a file holds."""

import hashlib
from collections.abc import Iterable

from fanlight.gallery.enrolment import Outcome
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.photo_owners import possible_ids
from fanlight.gallery.roster_diff import CHANGES, PersonUpdate, RosterDiff
from fanlight.store.uploads import Note

# The heading of each kind of note: those that someone should act on, and those that only say what changes.
PROBLEMS = {
    "refused": "Refused photos",
    "unlisted": "Photos whose names fit nobody who consents in the roster",
    "missing": "In the roster without a usable photo",
    "warning": "Photos to check",
    "barred": "Withdrawn or erased, which no import undoes",
    "misspelt": "Taken for ids on record, which can only lose consent by them",
    "still expired": "Still expired, since the roster has no expiry column",
}
HEADINGS: dict[str, str] = {
    **{kind: heading for kind, heading in CHANGES.items() if kind != "gained"},
    "retired": "Retired, since they are not in the roster",
    **PROBLEMS,
    "gained": CHANGES["gained"],
    "new": "Gaining consent, with their photos",
    "changed": "Other changes to records",
}
COLUMNS = ["what", "id", "name", "file", "detail"]


def as_line(note: Note) -> list[str]:
    return [note.kind, note.person, note.name, note.file, note.detail]


def fingerprint(notes: Iterable[Note]) -> str:
    return hashlib.sha256(repr(list(notes)).encode()).hexdigest()


def of_changes(diff: RosterDiff, intake: Intake) -> list[Note]:
    """What the roster does to those who are on record."""
    notes = [Note(each.change or "changed", each.person.id, each.person.name, "", _what(each)) for each in diff.updates]
    notes += [Note("retired", person) for person in diff.left if intake.retire]
    notes += [Note("misspelt", held, detail=f"the roster has {typed}") for typed, held in diff.misspelt.items()]
    notes += [Note("barred", person) for person in diff.still_ended]
    return notes + _of_people("still expired", diff.still_expired, intake)


def _what(update: PersonUpdate) -> str:
    changed = update.fields | ({"consent": update.verdict.words} if update.verdict else {})
    return "; ".join(f"{name}: {value or 'never'}" for name, value in changed.items())


def _of_people(kind: str, ids: Iterable[str], intake: Intake) -> list[Note]:
    rows = intake.roster.rows if intake.roster else {}
    return [Note(kind, person, (row := rows.get(person)) and row.name or "") for person in ids]


def of_missing(job: Import, intake: Intake) -> list[Note]:
    return _of_people("missing", job.without_photo(), intake)


def foreseen(job: Import, intake: Intake, diff: RosterDiff) -> list[Note]:
    """What can be told of the photos from their names alone."""
    notes = []
    for entry in intake.entries:
        if entry.fault:
            notes.append(Note("refused", file=str(entry.file), detail=entry.fault))
        elif not any(map(job.consents, possible_ids([entry]))):
            notes.append(Note("unlisted", file=str(entry.file)))
    named = possible_ids([entry for entry in intake.entries if not entry.fault])
    consenting = {person.id for person in diff.listed if person.consent_state == "given"}
    consenting |= {update.person.id for update in diff.updates if update.change == "gained"}
    lacking = job.without_photo()
    notes += _of_people("missing", (person for person in lacking if person not in named), intake)
    return notes + _of_people("new", (each for each in lacking if each in named and each not in consenting), intake)


def of_outcome(outcome: Outcome, intake: Intake) -> list[Note]:
    file, person = str(outcome.file), outcome.person or ""
    if outcome.error:
        return [Note("refused", file=file, detail=outcome.error)]
    notes = [Note("warning", person, file=file, detail="; ".join(outcome.warnings))] if outcome.warnings else []
    return notes + _of_people("new", [person] if outcome.gained_consent else [], intake)
