"""A door gathers the hub's changes page by page, then applies them all at once."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from fanlight.core.clock import HOUR
from fanlight.core.text import MAX_TEXT_LENGTH
from fanlight.gallery import corrections, erasure, indexing
from fanlight.gallery.matchers import BARE, Matcher
from fanlight.store import audit, changes, erased, faces, held_hits, hits, people, retention_clock, state, templates
from fanlight.store.database import Store
from fanlight.store.faces import StoredFace
from fanlight.store.people import Person
from fanlight.sync import hub_orders, wire

SAME_PERSON = 0.3  # the cosine at which a local person is taken for the hub's of the same id
Vectors = dict[int, list[np.ndarray]]  # by face: a template for each model


def cursor(store: Store) -> wire.Cursor | None:
    """The place in the hub's changes that the door goes on from."""
    with store.reading():
        position = download.cursor if (download := state.DOWNLOAD.get(store)) else state.CURSOR.get(store)
    return wire.Cursor(**asdict(position)) if position else None


def take(
    store: Store,
    page: wire.Changes,
    matcher: Matcher,
    fresh_at: float,
    slack: float = HOUR,
    by_stick: bool = False,
    listeners: Sequence[str] = (),
) -> None:
    """Take one page. The gallery's age is saved only to within `slack`, so that an idle door spares its card."""
    hub_orders.take(store, page)
    if page.revoked:
        hub_orders.erase_for_revocation(store, page)
        return
    for person in page.people:
        person.photos = [photo for photo in person.photos if _has_templates(photo, matcher)]
    since, position = templates.last_id(store), state.FeedPosition(**page.cursor.model_dump())
    with store.writing():
        erasure.forget(store, page.erased)  # at once: it must not wait for the other pages
        held_hits.note_hub(store, page.takes_held)
        for hit in (hit for hit in hits.with_ids(store, page.released) if hit.held):
            corrections.release(store, hit, listeners)
        changes.unstage(store, None if page.afresh else page.erased)
        changes.stage(store, {each.uid: each.model_dump_json() for each in page.people} | dict.fromkeys(page.left))
        afresh = page.afresh or bool((download := state.DOWNLOAD.get(store)) and download.afresh)
        state.DOWNLOAD.set(store, state.Download(position, afresh) if page.more else None)
        if page.more:
            return
        applied = _apply(store, matcher, afresh)
        state.BY_STICK.set(store, by_stick)
        has_aged = abs(fresh_at - (state.GALLERY_FRESH_AT.get(store) or 0)) >= slack
        if applied or has_aged or position != state.CURSOR.get(store):
            state.CURSOR.set(store, position)
            state.GALLERY_MADE_AT.set(store, page.made)
            state.GALLERY_FRESH_AT.set(store, fresh_at)
            state.GALLERY_FRESH_SINCE.set(store, retention_clock.tick(store) - (store.clock.now() - fresh_at))
    for model in matcher.models if applied else []:
        indexing.rebalance(store, model, since)


def _has_templates(photo: wire.PhotoRecord, matcher: Matcher) -> bool:
    """Whether a photo has templates for this door's model.

    It makes them if the hub's are of another model, or garbled. Only a damaged photo is then left without.
    """
    if photo.templates.keys() != set(matcher.models) or templates.decode([*photo.templates.values()]) is None:
        made = map(templates.encode, indexing.templates_of(photo.crop, matcher))
        photo.templates = dict(zip(matcher.models, made, strict=False))
    return bool(photo.templates)


def _apply(store: Store, matcher: Matcher, afresh: bool) -> bool:
    """Apply the pages that have come. Returns whether there was anything to apply."""
    coming, leaving = changes.staged_uids(store, left=False), changes.staged_uids(store, left=True)
    if not (afresh or coming or leaving):
        return False
    held = set(people.uids_from_hub(store))
    left = erasure.delete_people(store, held - set(coming) if afresh else held & set(leaving))
    count = 0
    for batch in changes.staged_records(store):
        records = [wire.PersonRecord.model_validate_json(text) for text in batch]
        # A restored hub may send again what this door knows to have ended.
        ended = erased.among(store, [uid for record in records for uid in record.uids()])
        vectors: Vectors = {}
        for record in (record for record in records if not {record.uid, record.consent_uid} & ended):
            record.photos = [photo for photo in record.photos if photo.uid not in ended]
            vectors |= _put(store, record, matcher)
            count += 1
        indexing.add(store, matcher.models, vectors)
    changes.unstage(store)
    if count or left:
        audit.note(store, f"from the hub: {count} people added or changed, {left} removed")
    return True


def _vectors(photo: wire.PhotoRecord, matcher: Matcher) -> list[np.ndarray]:
    """A photo's templates.

    Empty if the door's model has changed since the photo arrived; the gallery then makes them as it loads.
    """
    return list(templates.matrix([photo.templates[model] for model in matcher.models if model in photo.templates]))


def _put(store: Store, record: wire.PersonRecord, matcher: Matcher) -> Vectors:
    """Store one of the hub's people. Returns the templates of the faces that are new."""
    if (other := people.find(store, record.id)) and other.uid != record.uid:
        _settle_clash(store, other, record, matcher)
    people.save(store, record.as_person())
    wanted, added = {photo.uid for photo in record.photos}, {}
    held = faces.of(store, [record.id])
    if dropped := [face for face in held if face.from_hub and face.uid not in wanted]:
        erasure.delete_faces(store, dropped)
    for photo in record.photos:
        if held and faces.hand_to_hub(store, record.id, photo.digest, photo.uid):
            continue
        face = StoredFace(record.id, photo.digest, photo.quality, photo.crop, photo.added_at, photo.uid, from_hub=True)
        if (number := faces.add(store, face)) and (vectors := _vectors(photo, matcher)):
            added[number] = vectors
    return added


def _settle_clash(store: Store, other: Person, record: wire.PersonRecord, matcher: Matcher) -> None:
    """Free an id that someone else here has.

    A local person with the same face becomes the hub's; anyone else gives way.
    """
    if other.from_hub:  # two people have swapped ids, and this one's new id is on its way
        people.save(store, replace(other, id=other.uid))
    elif not people.with_uid(store, record.uid) and _look_alike(store, other, record, matcher):
        people.change_uid(store, other.uid, record.uid)
        audit.note(store, "taken over by the hub", other.id)
    else:
        aside = f"{other.id[: MAX_TEXT_LENGTH - 20]} (local {record.uid[:4]})"
        people.change(store, other.id, "id changed, since the hub has someone else with it", id=aside)


def _look_alike(store: Store, local: Person, record: wire.PersonRecord, matcher: Matcher) -> bool:
    held = templates.of_faces(store, [face.id for face in faces.of(store, [local.id])])
    ours = templates.matrix([each.vector for each in held if each.model == matcher.models[BARE]])
    sent = [vectors[BARE] for photo in record.photos if (vectors := _vectors(photo, matcher))]
    return matcher.ONE_PERSON > 0 and any(one @ other >= SAME_PERSON for one in ours for other in sent)
