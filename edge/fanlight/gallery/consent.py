"""The rules for adding people and for their consent.

An import may `give` consent, or let it `lapse`. Once it is withdrawn, or the person erased, only `renew` restores it.
"""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from fanlight.core.clock import DAY
from fanlight.core.consent_wording import is_refusal
from fanlight.core.errors import ConsentError, RecordError
from fanlight.core.text import checked_text, fault_in, tidy
from fanlight.store import audit, consent_history, erased, groups, people
from fanlight.store.consent_history import Decision
from fanlight.store.database import Store
from fanlight.store.people import ConsentState, Person

GRACE_DAYS = 7  # from a withdrawal to the deletion of the faces, so that a slip can be put right
WITHDRAWN = "Withdrawn"


@dataclass(frozen=True)
class NewPerson:
    """Someone as a roster, a form or a photo's file name gives them."""

    id: str
    consent: str | None  # the words in which they agreed; none if that is not being said
    name: str | None = None
    expires: datetime.date | None = None
    groups: tuple[str, ...] = ()  # to join; a new person without any joins `everyone`
    id_is_name: bool = False  # no id was given


def checked_words(text: str) -> str:
    """The words of a consent, if they are fit to be recorded."""
    words = checked_text(text, "The record of consent")
    if is_refusal(words):
        raise ConsentError(f"{words!r} is a refusal, so it cannot be the record of consent")
    return words


def barred(store: Store, ids: Iterable[str]) -> set[str]:
    """Those of these ids that no import may enrol, because their person withdrew or was erased."""
    with store.reading():
        wanted = set(ids)
        held = {person.id: person for person in people.with_ids(store, wanted)}
        withdrawn = {person.id for person in held.values() if person.consent_state == "withdrawn"}
        return withdrawn | erased.ended_ids(store, wanted - held.keys())


def require_not_barred(store: Store, person: str) -> None:
    if barred(store, [person]):
        raise ConsentError(
            f"{person} withdrew their consent or was erased. If they have agreed afresh, record that first",
            hint="use the page, or `fanlight people consent`",
        )


def add(store: Store, new: NewPerson) -> Person:
    """Put someone on record, with or without consent. If they already are, they only join the groups."""
    with store.writing():
        if held := people.find(store, new.id):
            groups.join(store, held, new.groups)
            return held
        require_not_barred(store, new.id)
        person = _create(store, new)
        return person if new.consent is None else give(store, person.id, new.consent)


def add_without_consent(store: Store, person: str, name: str) -> Person:
    """Put someone on record by id and name only, as for a register. They are never matched, nor sent to a door."""
    return add(store, NewPerson(person, None, name))


def _create(store: Store, new: NewPerson) -> Person:
    expires = new.expires.isoformat() if new.expires else None
    person = Person(new.id, new.name or new.id, expires=expires, id_is_name=new.id_is_name)
    people.save(store, person)
    groups.save(store, person.uid, groups.or_everyone(new.groups))
    audit.note(store, "enrolled", person.id)
    return person


def give(store: Store, person: str, words: str) -> Person:
    """Record consent in the course of an import. It is an error for someone who has withdrawn."""
    with store.writing():
        held = people.require_own(store, person)
        if held.consent_state == "withdrawn":
            require_not_barred(store, held.id)
        return held if (held.consent_state, held.consent) == ("given", words) else _decide(store, held, "given", words)


def lapse(store: Store, person: str, words: str) -> Person:
    """Stop naming someone whose consent is no longer plain, as when it is pending. A withdrawal stays one."""
    with store.writing():
        held = people.require_own(store, person)
        return _decide(store, held, "none", words) if held.consent_state == "given" else held


def note_refusal(store: Store, person: str, words: str) -> None:
    """Keep the no of someone who has never agreed, so that no statement about a whole folder of photos overrides it."""
    people.change(store, person, "refusal noted", consent=words)


def withdraw(store: Store, person: str, words: str = WITHDRAWN) -> Person:
    """Stop naming someone at once, and have their faces deleted after GRACE_DAYS. Saying it again changes nothing."""
    if fault := fault_in(words := tidy(words) or WITHDRAWN):
        raise RecordError(f"The note on the withdrawal {fault}")
    with store.writing():
        held = people.require_own(store, person)
        if held.consent_state == "withdrawn" and not held.consent_doubtful:
            return held
        erased.add(store, {held.consent_uid: None})
        erased.end_ids(store, held.uid, held.id)
        due = store.clock.now() + GRACE_DAYS * DAY
        return _decide(store, replace(held, consent_uid=people.new_uid(), delete_faces_at=due), "withdrawn", words)


def renew(store: Store, new: NewPerson) -> Person:
    """Deliberately record one person's new consent, also after a withdrawal or an erasure.

    An expiry date that has passed goes, unless another is given. Someone who was erased starts again with no photo.
    """
    words = checked_words(new.consent or "")
    with store.writing():
        if not people.find(store, new.id) and barred(store, [new.id]):
            _create(store, new)
        held = people.require_own(store, new.id)
        expires = new.expires.isoformat() if new.expires else None if held.expired else held.expires
        # A withdrawal that the upgrade read from old text has not had its consent's uid replaced.
        consent_uid = people.new_uid() if erased.among(store, [held.consent_uid]) else held.consent_uid
        held = replace(held, expires=expires, delete_faces_at=None, consent_uid=consent_uid)
        return _decide(store, held, "given", words)


def accept_wording(store: Store, words: str) -> list[str]:
    """Confirm that an old wording, which the upgrade left for review, does mean yes. Returns whose it is."""
    with store.writing():
        found = [each for each in people.to_review(store) if (each.consent_state, each.consent) == ("given", words)]
        if not found:
            raise RecordError(f"Nobody is waiting for a review of {words!r}; `fanlight people review` lists them")
        return [_decide(store, person, "given", words).id for person in found]


def _decide(store: Store, person: Person, state: ConsentState, words: str) -> Person:
    """The one place where a person's consent changes."""
    # Later than the last decision, whatever the clock has done, so that their order is never in doubt.
    time = max(store.clock.now(), person.consented_at + 0.001)
    person = replace(person, consent_state=state, consent=words, consented_at=time, consent_doubtful=False)
    people.save(store, person)
    consent_history.add(store, Decision(person.uid, time, audit.who(), state, words))
    audit.note(store, f"consent {'lapsed' if state == 'none' else state}", person.id)
    return person
