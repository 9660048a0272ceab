"""Photos that come in a form: to enrol, or to try against the gallery."""

import hashlib
import threading
from pathlib import Path
from typing import Any

from flask import request

from fanlight.core.errors import PhotoError, RecordError
from fanlight.core.images import to_jpeg
from fanlight.core.photos import Photo, decode_photo
from fanlight.core.text import checked_text, tidy
from fanlight.gallery import consent, reasons
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.enrolment import Enroller, Outcome
from fanlight.gallery.folders import Entry
from fanlight.gallery.gallery import SearchResult
from fanlight.store import audit, faces, groups, people
from fanlight.store.people import Person
from fanlight_web.context import service, store
from fanlight_web.hits import day_in
from fanlight_web.live import data_url

MAX_PHOTOS, MAX_FACES = 10, 200
_one_at_a_time = threading.Lock()  # a decoded photo is large, and a Pi's memory is not


def text_in(field: str, what: str) -> str:
    return checked_text(request.form.get(field, ""), what)


def groups_in_form() -> tuple[str, ...]:
    """The groups that are ticked on a hub's page, or that a program gives with commas between."""
    if "shown_groups" in request.form:
        return groups.chosen(store(), request.form.getlist("groups"))
    return groups.checked(filter(str.strip, request.form.get("groups", "").split(",")))


def has_photos() -> bool:
    return any(request.files.getlist("photos"))


def photos_in_form(limit: int = MAX_PHOTOS) -> list[Entry]:
    files = list(filter(None, request.files.getlist("photos")))
    if not 0 < len(files) <= limit:
        raise RecordError(f"Give 1 to {limit} photos" if limit > 1 else "Give one photo")
    for file in files:
        file.seek(0)
    return [Entry(Path(tidy(file.filename or "")[-60:]), content=file.read()) for file in files]


def already_enrolled() -> Person | None:
    """Whom this very form has enrolled, if it has been sent before: they have its id, name, consent and a photo."""
    held, form = people.find(store(), id_in_form()), request.form
    said = (tidy(form.get("name", "")), "given", tidy(form.get("consent", "")))
    if not held or (held.name, held.consent_state, held.consent) != said:
        return None
    digests = (hashlib.sha256(entry.read()).hexdigest() for entry in photos_in_form())
    return held if any(faces.has(store(), held.id, digest) for digest in digests) else None


def id_in_form() -> str:
    return text_in("id", "The id") if request.form.get("id", "").strip() else text_in("name", "The name")


def enrol_new(is_renewal: bool) -> tuple[Person, list[Outcome]]:
    """Enrol the person in the form. An id that is taken is refused, or one person's face would get another's name.

    Only `is_renewal` lets in the id of someone who was erased.
    """
    name, words = text_in("name", "The name"), consent.checked_words(request.form.get("consent", ""))
    new = NewPerson(
        id_in_form(), words, name, day_in("expires"), groups_in_form(), not request.form.get("id", "").strip()
    )
    entries = photos_in_form()
    with _one_at_a_time:
        if people.find(store(), new.id):
            if new.id_is_name:
                raise RecordError(f"Someone called {name!r} is already on record. For a namesake, give an id")
            raise RecordError(f"Someone already has the id {new.id!r}. To add a photo of them, open their page")
        if is_renewal := is_renewal and bool(consent.barred(store(), [new.id])):
            consent.renew(store(), new)
        consent.require_not_barred(store(), new.id)
        outcomes = _enrol(new, entries)
    if all(outcome.error for outcome in outcomes) and not is_renewal:
        raise PhotoError("Nobody was enrolled. " + ". ".join(f"{each.file}: {each.error}" for each in outcomes))
    return people.require(store(), new.id), outcomes


def add_photos(person: Person, entries: list[Entry]) -> list[Outcome]:
    """Add photos to someone who is on record. It says nothing of their consent."""
    with _one_at_a_time:
        return _enrol(NewPerson(person.id, None), entries)


def _enrol(person: NewPerson, entries: list[Entry]) -> list[Outcome]:
    outcomes = list(Enroller(store(), service().settings, service().gallery).enrol(entries, lambda _: person))
    service().gallery.refresh(store())
    return outcomes


def try_photo() -> dict[str, Any]:
    """Say who is in the form's photo, and whether it has `more` faces than were tried. Nothing of it is kept."""
    content = photos_in_form(limit=1)[0].read()
    audit.note(store(), "a photo tried against the gallery")
    with _one_at_a_time:
        (gallery := service().gallery).refresh(store())
        try:
            photo = decode_photo(content)
        except PhotoError as error:
            raise PhotoError(f"The photo is refused: {error}") from error
        found = gallery.search(photo.image, MAX_FACES + 1)
    return {"faces": [_face(each, photo) for each in found[:MAX_FACES]], "more": len(found) > MAX_FACES}


def _face(found: SearchResult, photo: Photo) -> dict[str, Any]:
    match, gallery = found.match, service().gallery
    return {
        "box": found.face.box.within(photo.image).scaled(photo.reduction).rounded(),
        "person": match.person,
        "needed": round(match.needed, 4) if match.candidates else None,
        "candidates": [
            {"person": person, "name": gallery.name_of(person), "score": round(score, 4)}
            for person, score in match.candidates
        ],
        "picture": data_url(to_jpeg(found.crop, 85)),
    } | reasons.as_json(match)
