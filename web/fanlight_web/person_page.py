"""One person's page: look, change, export and erase. Addresses hold a uid, since an id may be any text."""

import io
import json
import zlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, send_file, session, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.gallery import consent, erasure, person_export, reasons
from fanlight.gallery.enrolment import Outcome
from fanlight.store import erased, faces, groups, people
from fanlight.store.people import Person
from fanlight_web import uploads
from fanlight_web.context import service, store
from fanlight_web.guard import may, needs
from fanlight_web.hits import day_in
from fanlight_web.own_classes import visible_people

routes = Blueprint("people", __name__)
MAX_MESSAGE_BYTES = 2000
View = Callable[..., ResponseReturnValue]


def with_uid(uid: str) -> Person:
    return people.with_uid(store(), uid) or abort(404, "That person is not on record; they may have been erased.")


def summary(person: Person) -> dict[str, Any]:
    """Their record, without their movements unless whoever is signed in may see those."""
    hidden = () if may(Permission.SEE_HITS) else ("hits", "last_seen")
    return {name: value for name, value in person_export.summary(store(), person.id).items() if name not in hidden}


def to_person(uid: str) -> ResponseReturnValue:
    return redirect(url_for("people.person", uid=uid), 303)


def report_photos(uid: str, outcomes: list[Outcome]) -> ResponseReturnValue:
    """Go to their page, and say there what became of each photo."""
    if added := sum(outcome.added for outcome in outcomes):
        flash("Photo added." if added == 1 else f"{added} photos added.")
    for each in outcomes:
        if each.error or each.warnings:
            flash(
                f"{'Refused' if each.error else 'Check'} {each.file}: {each.error or '; '.join(each.warnings)}.", "bad"
            )
        elif not each.added:
            flash(f"{each.file} is among their photos.")
    # Messages wait for the next page in a cookie, and a browser drops one that is too large.
    is_long = len(zlib.compress(json.dumps(session.get("_flashes")).encode())) > MAX_MESSAGE_BYTES
    return person(uid) if is_long else to_person(uid)


def keeping_the_form(view: View) -> View:
    """Wrap the view of a form on a person's page, so that a fault comes back there with what was typed."""

    @wraps(view)
    def wrapper(uid: str, **more: Any) -> ResponseReturnValue:
        try:
            return view(uid, **more)
        except RecordError as error:
            return person(uid, f"Nothing was saved. {error}."), 400

    return wrapper


@routes.get("/people/<uid>")
@needs(Permission.SEE_PEOPLE)
def person(uid: str, fault: str | None = None) -> str:
    held = with_uid(uid)
    record, why_not = summary(held), reasons.of_person(store(), service().gallery, held)
    return render_template(
        "person.html",
        fault=fault,
        person=record,
        why_not=why_not,
        decided=repr(held.consented_at),
        grace_days=consent.GRACE_DAYS,
    )


@routes.post("/people/<uid>")
@needs(Permission.EDIT_PEOPLE)
@keeping_the_form
def change(uid: str) -> ResponseReturnValue:
    """Save what was changed in the form, and nothing else: another may have changed the rest meanwhile."""
    name, expires = uploads.text_in("name", "The name"), day_in("expires")
    typed = {"name": name, "expires": expires.isoformat() if expires else None}
    if any(f"shown_{field}" not in request.form for field in typed):
        raise RecordError("That form is out of date. Open their page again")
    edited, ticked = {field: value for field, value in typed.items() if value != _shown(field)}, _ticked_groups()
    is_edited = bool(edited or ticked or "forget_mistakes" in request.form)
    photos = uploads.photos_in_form() if uploads.has_photos() or ("adding" in request.form and not is_edited) else []
    with store().writing():
        held = with_uid(uid)
        if clashes := [field for field in edited if getattr(held, field) not in (_shown(field), edited[field])]:
            words = f"someone else has just changed {', '.join(clashes)}. This is how it now stands"
            flash(f"{'The record was not' if photos else 'Nothing was'} saved: {words}.", "bad")
        else:
            _save(held, edited, ticked)
    if not clashes and (is_edited or not photos):
        flash("Saved.")
    return report_photos(uid, uploads.add_photos(with_uid(uid), photos) if photos else [])


def _save(held: Person, edited: dict[str, str | None], ticked: tuple[str, ...]) -> None:
    if "expires" in edited:
        people.change(store(), held.id, "expires changed", expires=edited["expires"])
    if "forget_mistakes" in request.form:
        people.change(store(), held.id, "least score reset", min_score=0)
    if ticked:
        shown = request.form.getlist("shown_groups")
        groups.assign(store(), held.id, groups.edited(groups.of(store(), held), shown, ticked))
    if name := edited.get("name"):  # last, since their id may follow it
        people.rename(store(), held.id, "name", name)


def _shown(field: str) -> str | None:
    return request.form[f"shown_{field}"] or None


def _ticked_groups() -> tuple[str, ...]:
    """Empty if the form's groups were left as they were shown."""
    shown = set(request.form.getlist("shown_groups"))
    return uploads.groups_in_form() if shown and shown != set(request.form.getlist("groups")) else ()


@routes.get("/people/<uid>/photo.jpg")
@routes.get("/people/<uid>/photos/<int(max=999999999999):number>.jpg")
@needs(Permission.SEE_PEOPLE, Permission.OWN_CLASSES)
def photo(uid: str, number: int | None = None) -> Response:
    if (among := visible_people()) is not None and (uid not in among or number is not None):
        abort(404)
    return Response(faces.crop(store(), uid, number) or abort(404), mimetype="image/jpeg")


@routes.post("/people/<uid>/photos")
@needs(Permission.EDIT_PEOPLE)
@keeping_the_form
def add_photos(uid: str) -> ResponseReturnValue:
    return report_photos(uid, uploads.add_photos(with_uid(uid), uploads.photos_in_form()))


@routes.post("/people/<uid>/photos/<int(max=999999999999):number>/erase")
@needs(Permission.EDIT_PEOPLE)
@keeping_the_form
def erase_photo(uid: str, number: int) -> ResponseReturnValue:
    with store().writing():
        held = with_uid(uid)
        if faces.crop(store(), uid, number):  # not after a second tap
            erasure.erase_photo(store(), held.id, number)
    flash("The photo is erased.")
    return to_person(uid)


@routes.get("/people/<uid>/export.zip")
@needs(Permission.EXPORT)
def export(uid: str) -> Response:
    person_export.export(store(), with_uid(uid).id, file := io.BytesIO())
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="person.zip")


@routes.post("/people/<uid>/erase")
@needs(Permission.EDIT_PEOPLE)
def erase(uid: str) -> ResponseReturnValue:
    with store().writing():
        if not erased.among(store(), [uid]):  # not after a second tap
            erasure.erase(store(), [with_uid(uid).id])
    service().gallery.refresh(store())
    flash("They are erased, with their photos and hits.")
    return redirect(url_for(".page"), 303)
