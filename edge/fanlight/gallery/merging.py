"""Settles a pair of look-alikes: as one person under two ids, or as two people."""

from dataclasses import dataclass

from fanlight.core.errors import RecordError
from fanlight.gallery import consent, erasure
from fanlight.store import attention, audit, erased, faces, groups, merging, people
from fanlight.store.database import Store
from fanlight.store.people import Person

WITHDRAWN = "Withdrawn under another id, which was merged"


@dataclass(frozen=True)
class Merger:
    """The record that is left of two."""

    kept: Person
    gone: str  # the other's id

    @property
    def sentence(self) -> str:
        standing = {
            "given": "",
            "none": " No consent is on record for them, so they are not named.",
            "withdrawn": " They withdrew their consent under one of the ids, so they are not named.",
        }
        return f"Merged {self.gone} into {self.kept.id}.{standing[self.kept.consent_state]}"


def merge(store: Store, keep: str, other: str) -> Merger:
    """Give one record the photos, hits and groups of another, which then goes, here and at every door.

    The kept record's name, consent and expiry stand, except that a withdrawal under either id holds for both.
    """
    with store.writing():
        kept, gone = people.require_own(store, keep), people.require_own(store, other)
        _require_two(kept, gone)
        if "withdrawn" in (kept.consent_state, gone.consent_state):
            kept, gone = (consent.withdraw(store, each.id, WITHDRAWN) for each in (kept, gone))
        digests = {face.digest for face in faces.of(store, [kept.id])}
        erasure.delete_faces(store, [face for face in faces.of(store, [gone.id]) if face.digest in digests])
        groups.join(store, kept, groups.of(store, gone))
        merging.hand_over(store, gone, kept)
        erased.note_former_id(store, kept.uid, gone.id)
        people.save(store, gone)  # a last change in the log, from which each door learns that they have left
        people.delete(store, [gone.uid])
        due = min(filter(None, (kept.delete_faces_at, gone.delete_faces_at)), default=None)
        min_score = max(kept.min_score, gone.min_score)
        kept = people.change(store, kept.id, "merged with another record", delete_faces_at=due, min_score=min_score)
    return Merger(kept, gone.id)


def tell_apart(store: Store, one: str, other: str) -> None:
    """Record that two look-alikes are two people. A door still gives no name to a face that could be either."""
    with store.writing():
        _require_two(*(both := [people.require(store, person) for person in (one, other)]))
        if all(person.from_hub for person in both):
            people.require_own(store, one)
        attention.tell_apart(store, both[0].uid, both[1].uid)
        for person in both:
            audit.note(store, "marked as not the same as a look-alike", person.id)


def _require_two(one: Person, other: Person) -> None:
    if one.uid == other.uid:
        raise RecordError("Give two different ids")
