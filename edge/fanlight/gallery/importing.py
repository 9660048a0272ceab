"""An import of photos, a roster or both, in the steps that any interface takes: ask, preview, apply, enrol."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fanlight.core.consent_wording import folded
from fanlight.core.errors import PhotoError, RosterError
from fanlight.core.settings import Settings
from fanlight.core.text import id_key
from fanlight.gallery import consent, roster_diff
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.enrolment import Enroller, Outcome
from fanlight.gallery.folders import Entry
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.photo_owners import Owners, possible_ids
from fanlight.gallery.roster import Roster
from fanlight.gallery.roster_consent import Question, RosterConsent
from fanlight.gallery.roster_diff import RosterDiff
from fanlight.gallery.same_person import SamePerson
from fanlight.store import consent_answers, erased, groups, people
from fanlight.store.consent_answers import Answer
from fanlight.store.database import Store

SetClasses = Callable[[Store, Mapping[str, Collection[str]]], object]


@dataclass(frozen=True)
class Intake:
    """What an operator brings to be imported."""

    entries: Sequence[Entry] = ()
    roster: Roster | None = None
    statement: str | None = None  # how those agreed whose photos are added, where the roster does not say
    groups: tuple[str, ...] = ()  # for all to join
    retire: bool = False  # those who are not in the roster


class Import:
    """One import of photos and a roster, step by step.

    Nothing is written before `apply`, so an upload can be previewed in one request and imported in the next.
    """

    def __init__(self, store: Store, intake: Intake, answers: Sequence[Answer] = ()) -> None:
        self._store, self._intake = store, intake
        self._roster = intake.roster or Roster("", {}, [], False, [])
        self._remembered, self._answers = consent_answers.listing(store), list[Answer]()
        self.add_answers(answers)

    def add_answers(self, answers: Sequence[Answer]) -> None:
        """Take answers, which override what is remembered and may raise further questions."""
        self._answers += answers
        self._reading = RosterConsent(self._roster, [*self._remembered, *self._answers])

    @property
    def questions(self) -> list[Question]:
        """What must be answered before anything else can be done."""
        return self._reading.questions

    @property
    def unused_columns(self) -> list[str]:
        return self._reading.unused_columns

    @property
    def groups_without_door(self) -> list[str]:
        """The groups to join that none of a hub's doors takes, which may be slips of the hand."""
        taken = {group.name for group in groups.listing(self._store) if group.doors}
        return [name for name in self._intake.groups if taken and name not in taken]

    def preview(self) -> RosterDiff:
        """What `apply` would change."""
        intake = self._intake
        if self.questions:
            raise RosterError(f"Nothing was changed: it is not known what {self.questions[0].text!r} means")
        if intake.entries and intake.statement is None and not self._reading.gives_consent:
            raise RosterError("No column of the roster says who consents; add one, or state how these people agreed")
        return roster_diff.compare(self._store, self._roster, self._reading) if intake.roster else RosterDiff()

    def apply(self, set_classes: SetClasses | None = None) -> RosterDiff:
        """Remember the answers, and update those who are on record: all of it or none.

        Where registers are kept, give `attendance.membership.set_classes`. Everyone in a class then goes on record.
        """
        with self._store.writing():
            diff = self.preview()
            if set_classes and self._roster.has_classes:
                diff = self.preview() if self._add_members(diff) else diff
                set_classes(self._store, self._classes(diff))
            used = (each for each in self._answers if (each.kind, each.key) in self._reading.consulted)
            consent_answers.remember(self._store, used)
            roster_diff.apply(self._store, diff, self._intake.groups, self._intake.retire)
        return diff

    def _add_members(self, diff: RosterDiff) -> bool:
        """Put the members of classes on record, as yet without consent. Returns whether any were new."""
        known = {person.id for person in diff.listed} | diff.misspelt.keys()
        new = {row.id: row for row in self._roster.rows.values() if row.classes and row.id not in known}
        for person in sorted(new.keys() - consent.barred(self._store, new)):
            consent.add(
                self._store, NewPerson(person, None, new[person].name, new[person].expires, self._intake.groups)
            )
        return bool(new)

    def _classes(self, diff: RosterDiff) -> dict[str, tuple[str, ...]]:
        """Each person's classes, by id on record.

        On retiring, whoever is not listed leaves theirs, even if they have withdrawn.
        """
        found: dict[str, tuple[str, ...]] = dict.fromkeys(people.ids(self._store) if self._intake.retire else [], ())
        for row in self._roster.rows.values():
            person = diff.misspelt.get(row.id, row.id)
            found[person] = (*found.get(person, ()), *row.classes)
        return found

    def enrol(self, settings: Settings, start: int = 0, gallery: Gallery | None = None) -> Iterator[Outcome]:
        """After `apply`, add the photos, from the one at `start` on. Each one's outcome comes once it is stored."""
        if not (entries := self._intake.entries):
            return
        store, names = self._store, possible_ids(entries)
        listed = self._roster.rows if self._intake.roster else None
        held, ended, renamed = people.ids(store), consent.barred(store, names), erased.present_ids(store, names)
        enroller = Enroller(store, settings, gallery)
        owners = Owners(entries, listed, held, ended, renamed, SamePerson(store, settings))
        yield from enroller.enrol(entries[start:], lambda entry: self._person(owners.of(entry)))

    def without_photo(self) -> list[str]:
        """Those of the roster who consent, but of whom no photo is held."""
        have = {person.id for person in people.listing(self._store) if person.photos}
        lacking = [row.id for row in self._roster.rows.values() if row.id not in have and self._words(row.id)]
        return sorted(set(lacking) - consent.barred(self._store, lacking))

    def consents(self, person: str) -> bool:
        """Whether a photo with this id could be enrolled, as far as the roster goes."""
        return not self._intake.roster or bool(person in self._roster.rows and self._words(person))

    def _words(self, person: str) -> str | None:
        """The words in which this person of the roster consents, if they do."""
        verdict = self._reading.verdict(self._roster.rows[person])
        return self._intake.statement if verdict is None else verdict.words if verdict.meaning == "yes" else None

    def _person(self, person: str) -> NewPerson:
        intake, row = self._intake, self._roster.rows.get(person)
        if not (row and self._reading.verdict(row)) and (held := people.find(self._store, person)) and held.has_refused:
            raise PhotoError(f"a roster says that {person} refused; if they have since agreed, record that first")
        if not intake.roster:
            return NewPerson(person, intake.statement, groups=intake.groups)
        if not row:
            alike = self._listed_by_key.get(id_key(person))
            hint = f" (it has {alike}: the spreadsheet may have dropped the zeros or changed the id)" if alike else ""
            raise PhotoError(f"{person} is not in the roster{hint}")
        if not (words := self._words(person)):
            raise PhotoError(f"the roster records no consent for {person}")
        return NewPerson(person, words, row.name, row.expires, intake.groups)

    @cached_property
    def _listed_by_key(self) -> dict[str, str]:
        return {id_key(person): person for person in self._roster.rows}


def relying_on(store: Store, key: str) -> list[str]:
    """Those whose consent rests on a wording with this key."""
    return [each.id for each in people.listing(store) if each.may_be_named and folded(each.consent) == key]
