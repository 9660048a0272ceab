"""Removes people, their faces or one wrong photo, so that no byte of them stays in the data folder."""

from collections.abc import Collection, Sequence

from fanlight.core.errors import RecordError
from fanlight.gallery import consent, indexing
from fanlight.store import audit, consent_history, erased, faces, hits, lessons, outbox, people, templates, uploads
from fanlight.store.database import Store
from fanlight.store.faces import StoredFace
from fanlight.store.people import Person

RECALLED = "Withdrawn after the backup that was restored"


def delete_faces(store: Store, gone: Collection[StoredFace]) -> None:
    """Delete photos with their templates. Call this in a transaction."""
    touched = templates.clusters_of_faces(store, numbers := [face.id for face in gone])
    faces.delete(store, numbers)
    for model, clusters in touched.items():  # a centre is an average of faces, so it too must forget
        indexing.recentre(store, model, clusters)


def delete_people(store: Store, uids: Collection[str]) -> int:
    """Delete people with their photos and hits, though they may come back. Returns how many were held."""
    held = people.with_uids(store, uids)
    delete_faces(store, faces.of(store, [person.id for person in held]))
    lessons.discount(store, uids)
    people.delete(store, uids)
    return len(held)


def forget(store: Store, proofs: erased.Proofs) -> None:
    """Erase the people, photos and hits that have these uids, end the consents that have them, and remember to."""
    if not proofs:
        return
    with store.writing():
        uids, ended = list(proofs), people.with_consent_uids(store, proofs)
        gone = people.with_uids(store, uids)
        for _ in gone:
            audit.note(store, "a person erased")
        _delete_for_good(store, [*gone, *(person for person in ended if person.from_hub)])
        for person in people.with_consent_uids(store, uids):
            consent.withdraw(store, person.id, RECALLED)
        # A photo that was learned from a hit goes with the hit, if that turns out to be of someone else.
        if photos := faces.with_uids(store, uids):
            erased.mark_for_scrub(store, [], (photo.digest for photo in photos))
            delete_faces(store, photos)
        hits.withdraw(store, hits.with_ids(store, uids))
        erased.add(store, proofs)
        outbox.remove_about(store, uids)


def _delete_for_good(store: Store, gone: Sequence[Person]) -> None:
    if gone:
        if uploads.listing(store):
            from fanlight.gallery.upload_erasure import erase_from_uploads  # it loads what reads photos

            erase_from_uploads(store, gone)
        ids = [person.id for person in gone]
        erased.mark_for_scrub(store, ids, (face.digest for face in faces.of(store, ids)))
        for person in gone:
            erased.end_ids(store, person.uid, person.id)
        delete_people(store, [person.uid for person in gone])


def recall(store: Store, proofs: erased.Proofs) -> None:
    """After a restore, apply what was erased or withdrawn since the backup.

    An old roster may meanwhile have enrolled such a person again, under a new uid. The hash of their id tells.
    """
    with store.writing():
        news = proofs.keys() - erased.among(store, proofs)
        forget(store, proofs)
        hashes = erased.id_hashes(store, people.ids(store) if news else [])
        for person in people.with_ids(store, [each for known in news & hashes.keys() for each in hashes[known]]):
            knows = any(decision.state == "withdrawn" for decision in consent_history.of(store, person.uid))
            if not knows and not person.from_hub:
                consent.withdraw(store, person.id, RECALLED)


def erase(store: Store, ids: Sequence[str]) -> None:
    """Erase all of these people, or none if one is unknown. `upkeep.scrub_if_due` then clears the last traces."""
    with store.writing():
        forget(store, dict.fromkeys(people.require_own(store, person).uid for person in ids))


def erase_photo(store: Store, person: str, number: int) -> None:
    with store.writing():
        person = people.require(store, person).id
        if not (photo := next((each for each in faces.of(store, [person]) if each.id == number), None)):
            raise RecordError(f"{person} has no photo {number}", hint="`fanlight people show` lists their photos")
        if photo.from_hub:
            raise RecordError("That photo comes from the hub: erase it there, and every door will follow")
        forget(store, {photo.uid: None})
        audit.note(store, "photo erased", person)


def delete_withdrawn_faces(store: Store) -> bool:
    """Erase the photos and thumbnails of those whose time to take back a withdrawal is over. Whether there were any."""
    if not people.with_faces_due(store):
        return False
    with store.writing():
        for person in people.with_faces_due(store):
            erased.mark_for_scrub(store, [person.id], [])
            forget(store, dict.fromkeys(face.uid for face in faces.of(store, [person.id])))
            hits.delete_thumbnails(store, person.id)
            people.change(store, person.id, "faces deleted after a withdrawal", delete_faces_at=None)
    return True
