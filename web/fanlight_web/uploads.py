"""Photos that come in a form: to enrol, or to try against the gallery."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flask import request

from fanlight.core import models
from fanlight.core.errors import PhotoError, RecordError
from fanlight.core.images import to_jpeg
from fanlight.core.photos import decode_photo
from fanlight.gallery import people
from fanlight.gallery.enrolment import Enroller, Outcome
from fanlight.gallery.folders import Entry
from fanlight.gallery.people import Person
from fanlight.harvest.align import align
from fanlight.harvest.finder import FaceFinder
from fanlight.store import audit
from fanlight_web.context import service, store
from fanlight_web.hits import day_in
from fanlight_web.live import data_url

MAX_PHOTOS, MAX_FACES = 10, 20
_one_at_a_time = threading.Lock()  # a decoded photo is large, and a Pi's memory is not


def text_in(field: str, what: str) -> str:
    if fault := people.fault_in(text := people.tidy(request.form.get(field, ""))):
        raise RecordError(f"{what} {fault}")
    return text


def groups_in_form() -> tuple[str, ...]:
    return people.group_names(filter(str.strip, request.form.get("groups", "").split(",")))


def _entries() -> list[Entry]:
    files = [file for file in request.files.getlist("photos") if file.filename]
    if not 0 < len(files) <= MAX_PHOTOS:
        raise RecordError(f"Give 1 to {MAX_PHOTOS} photos")
    return [Entry(Path(people.tidy(file.filename or "")[-60:]), content=file.read()) for file in files]


def enrol_new() -> tuple[Person, list[Outcome]]:
    """An id that is taken is refused, or a slip would put one person's face under another's name."""
    name = text_in("name", "The name")
    person = Person(
        text_in("id", "The id") if request.form.get("id", "").strip() else name,
        text_in("consent", "The record of consent"),
        name,
        day_in("expires"),
        groups_in_form(),
    )
    with _one_at_a_time:
        if store().db.table("people").count_where("id = ?", [person.id]):
            raise RecordError(f"Someone already has the id {person.id!r}. To add a photo of them, open their page")
        outcomes = _enrol(person)
    if all(outcome.error for outcome in outcomes):
        raise PhotoError("Nobody was enrolled. " + ". ".join(f"{each.file}: {each.error}" for each in outcomes))
    return person, outcomes


def add_photos(record: dict[str, Any]) -> list[Outcome]:
    with _one_at_a_time:
        return _enrol(Person(record["id"], record["consent"]))


def _enrol(person: Person) -> list[Outcome]:
    entries = _entries()
    outcomes = list(Enroller(store(), service().settings).enrol(entries, lambda _: person))
    service().gallery.refresh(store())
    return outcomes


def try_photo() -> list[dict[str, Any]]:
    """Nothing of the photo is kept."""
    content = _entries()[0].content or b""
    with store().writing() as db:
        audit.note(db, "a photo tried against the gallery")
    with _one_at_a_time:
        return list(_faces(content))


def _faces(content: bytes) -> Iterator[dict[str, Any]]:
    gallery = service().gallery
    try:
        photo = decode_photo(content)
    except PhotoError as error:
        raise PhotoError(f"The photo is refused: {error}") from error
    for face in FaceFinder(models.network).in_photo(photo.image)[:MAX_FACES]:
        crop = align(photo.image, face.landmarks)
        match = gallery.search(crop, face.landmarks)
        yield {
            "box": face.box.within(photo.image).scaled(photo.reduction).rounded(),
            "person": match.person,
            "needed": round(match.needed, 4) if match.candidates else None,
            "candidates": [
                {"person": person, "name": gallery.name_of(person), "score": round(score, 4)}
                for person, score in match.candidates
            ],
            "picture": data_url(to_jpeg(crop, 85)),
        }
