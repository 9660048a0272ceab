"""The changes to the gallery that a door has not yet had, a page at a time. No one record can hold it up."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import ValidationError

from fanlight.core.checks import Check
from fanlight.core.text import MAX_TEXT_LENGTH, fault_in
from fanlight.hub import restores
from fanlight.store import changes, doors, erased, faces, held_hits, people, state, templates
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.store.people import Person
from fanlight.sync import wire

PAGE_ROWS, PAGE_PHOTOS = 2000, 250
MAX_PHOTOS = 500  # of one person, so that a page always fits in a reply


def page(store: Store, door: Door, request: wire.ChangesRequest) -> wire.Changes:
    """The next page after the request's cursor. Someone who may not be named is sent as having left."""
    cursor, start = request.cursor, wire.Cursor(revision=0, tag="", groups=door.groups)
    reply = wire.Changes(stamp=request.stamp, made=store.clock.now(), clock_trusted=store.clock.trusted, cursor=start)
    with store.reading():
        is_ours = not cursor or not cursor.revision or changes.has(store, cursor.revision, cursor.tag)
        reply.restored = request.acked > door.received or not is_ours
        if not reply.restored:
            reply.takes_held, reply.released = True, held_hits.released_for(store, door.name, PAGE_ROWS)
            reply.afresh = cursor is None or cursor.groups != door.groups
            reply.cursor = cursor.model_copy() if cursor and not reply.afresh else start
            unsendable = _fill(store, reply, request.model)
    has_them_already = cursor and cursor.revision and not reply.afresh and not reply.restored
    if reply.people or (has_them_already and not door.groups_sent):  # the second: under an earlier token
        doors.note_sent(store, door)
    if reply.restored:
        restores.notice(store, door.name)
    elif unsendable:
        with store.writing():
            state.UNSENDABLE.set(store, sorted({*state.UNSENDABLE.get(store), *unsendable}))
    return reply


def _fill(store: Store, reply: wire.Changes, model: str) -> list[str]:
    """Put people's records on the page. Returns the uids of the people who could not be sent."""
    cursor, photos, unsendable = reply.cursor, 0, []
    found = changes.after(store, cursor.revision, cursor.groups, PAGE_ROWS)
    members = {each.uid: each for each in people.with_uids(store, [each.uid for each in found if each.is_member])}
    key = state.PROOF_KEY.get(store)
    for change in found:
        cursor.revision, cursor.tag = change.revision, change.tag
        if not re.fullmatch(wire.UID, change.uid):
            continue
        if change.is_erased:
            reply.erased[change.uid] = erased.keyed_hash(key, change.uid)
        elif not (person := members.get(change.uid)) or not person.may_be_named:
            reply.left += [change.uid] if change.was_member else []
        elif record := _record(person, list(_photos(store, person, model))):
            reply.people.append(record)
            if (photos := photos + len(record.photos)) >= PAGE_PHOTOS:
                break
        else:
            reply.left.append(change.uid)
            unsendable.append(change.uid)
    reply.more = bool(found) and cursor.revision < changes.revision(store)
    return unsendable


def _record(person: Person, photos: Sequence[wire.PhotoRecord]) -> wire.PersonRecord | None:
    """A person's record for a door, or None if a door would refuse it.

    The words of consent are only for show there, so they are made to fit.
    """
    words = str(person.consent)[:MAX_TEXT_LENGTH].strip()
    changed = {"consent": "given" if fault_in(words) else words, "least_score": person.min_score, "photos": photos}
    with suppress(ValidationError):
        return wire.PersonRecord.model_validate(vars(person) | changed)
    return None


def _photos(store: Store, person: Person, model: str) -> Iterator[wire.PhotoRecord]:
    """A person's photos that are not damaged, with templates only of the model that was asked for."""
    held = faces.of(store, [person.id])[:MAX_PHOTOS]
    made = [
        each for each in templates.of_faces(store, [face.id for face in held]) if each.model.startswith(f"{model}:")
    ]
    for face in held:
        vectors = {each.model: each.vector for each in made if each.face == face.id}
        with suppress(ValidationError):
            yield wire.PhotoRecord.model_validate(vars(face) | {"templates": vectors})


def checks(store: Store) -> list[Check]:
    """A line of health, if anyone is kept from the doors by a damaged record."""
    noted = people.with_uids(store, state.UNSENDABLE.get(store))
    count = sum(person.may_be_named and not _record(person, []) for person in noted)
    words = f"Records too damaged to send to a door: {count}. Those people are not named until saved or enrolled again."
    return [Check("Gallery for doors", False, words)] if count else []
