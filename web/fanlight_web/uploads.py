"""Photos that come in a form: to enrol, or to try against the gallery."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flask import request

from fanlight.core.errors import PhotoError, RecordError
from fanlight.core.images import to_jpeg
from fanlight.core.photos import decode_photo
from fanlight.core.text import fault_in, tidy
from fanlight.gallery import consent, reasons
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.enrolment import Enroller, Outcome
from fanlight.gallery.folders import Entry
from fanlight.store import audit, groups, people
from fanlight.store.people import Person
from fanlight_web.context import service, store
from fanlight_web.hits import day_in
from fanlight_web.live import data_url

MAX_PHOTOS, MAX_FACES = 10, 20
_one_at_a_time = threading.Lock()  # a decoded photo is large, and a Pi's memory is not


def text_in(field: str, what: str) -> str:
    if fault := fault_in(text := tidy(request.form.get(field, ""))):
        raise RecordError(f"{what} {fault}")
    return text


def groups_in_form() -> tuple[str, ...]:
    """Those that are ticked on a hub's page, or that a program gives with commas between."""
    if "shown_groups" in request.form:
        return groups.chosen(store(), request.form.getlist("groups"))
    return groups.checked(filter(str.strip, request.form.get("groups", "").split(",")))


def _entries() -> list[Entry]:
    files = [file for file in request.files.getlist("photos") if file.filename]
    if not 0 < len(files) <= MAX_PHOTOS:
        raise RecordError(f"Give 1 to {MAX_PHOTOS} photos")
    return [Entry(Path(tidy(file.filename or "")[-60:]), content=file.read()) for file in files]


def id_in_form() -> str:
    return text_in("id", "The id") if request.form.get("id", "").strip() else text_in("name", "The name")


def enrol_new(is_renewal: bool) -> tuple[Person, list[Outcome]]:
    """Enrol the person in the form. An id that is taken is refused, or one person's face would get another's name.

    Only `is_renewal` lets in the id of someone who was erased.
    """
    name, words = text_in("name", "The name"), consent.checked_words(request.form.get("consent", ""))
    new = NewPerson(id_in_form(), words, name, day_in("expires"), groups_in_form())
    with _one_at_a_time:
        if people.find(store(), new.id):
            raise RecordError(f"Someone already has the id {new.id!r}. To add a photo of them, open their page")
        if is_renewal := is_renewal and bool(consent.barred(store(), [new.id])):
            consent.renew(store(), new)
        consent.require_not_barred(store(), new.id)
        outcomes = _enrol(new)
    if all(outcome.error for outcome in outcomes) and not is_renewal:
        raise PhotoError("Nobody was enrolled. " + ". ".join(f"{each.file}: {each.error}" for each in outcomes))
    return people.require(store(), new.id), outcomes


def add_photos(person: Person) -> list[Outcome]:
    """Add the form's photos to someone who is on record. It says nothing of their consent."""
    with _one_at_a_time:
        return _enrol(NewPerson(person.id, None))


def _enrol(person: NewPerson) -> list[Outcome]:
    entries = _entries()
    outcomes = list(Enroller(store(), service().settings, service().gallery).enrol(entries, lambda _: person))
    service().gallery.refresh(store())
    return outcomes


def try_photo() -> list[dict[str, Any]]:
    """Say who is in the form's photo. Nothing of it is kept."""
    content = _entries()[0].content or b""
    audit.note(store(), "a photo tried against the gallery")
    with _one_at_a_time:
        return list(_faces(content))


def _faces(content: bytes) -> Iterator[dict[str, Any]]:
    (gallery := service().gallery).refresh(store())
    try:
        photo = decode_photo(content)
    except PhotoError as error:
        raise PhotoError(f"The photo is refused: {error}") from error
    for found in gallery.search(photo.image, MAX_FACES):
        match = found.match
        yield {
            "box": found.face.box.within(photo.image).scaled(photo.reduction).rounded(),
            "person": match.person,
            "needed": round(match.needed, 4) if match.candidates else None,
            "candidates": [
                {"person": person, "name": gallery.name_of(person), "score": round(score, 4)}
                for person, score in match.candidates
            ],
            "picture": data_url(to_jpeg(found.crop, 85)),
        } | reasons.as_json(match)
