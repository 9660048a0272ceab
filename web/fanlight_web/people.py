"""People: search, add, change, export and erase. Addresses hold a uid, since an id may be any text."""

import io
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import ConsentError, PhotoError, RecordError
from fanlight.core.roles import Permission
from fanlight.gallery import consent, erasure, person_export, reasons
from fanlight.gallery.enrolment import Outcome
from fanlight.store import erased, faces, groups, people
from fanlight.store.people import ListedPerson, Person
from fanlight.sync import link
from fanlight_web import looks, uploads
from fanlight_web.context import service, store
from fanlight_web.guard import may, needs
from fanlight_web.hits import day_in
from fanlight_web.own_classes import visible_people

routes = Blueprint("people", __name__)
PAGE = 48


def with_uid(uid: str) -> Person:
    return people.with_uid(store(), uid) or abort(404, "That person is not on record; they may have been erased.")


def one_page(size: int) -> tuple[list[ListedPerson], str | None]:
    found = people.listing(store(), request.args.get("q", "")[:200], request.args.get("after", ""), size + 1)
    if request.args.get("q") and len(found) <= looks.MAX_SINGLED_OUT:
        looks.at(*(person.id for person in found))
    return found[:size], found[size - 1].id if len(found) > size else None


def summary(person: Person) -> dict[str, Any]:
    """Their record, without their movements unless whoever is signed in may see those."""
    hidden = () if may(Permission.SEE_HITS) else ("hits", "last_seen")
    return {name: value for name, value in person_export.summary(store(), person.id).items() if name not in hidden}


def to_person(uid: str) -> ResponseReturnValue:
    return redirect(url_for("people.person", uid=uid), 303)


def _report(outcomes: list[Outcome]) -> None:
    """Say what became of each photo. It is brief, because the messages travel in a cookie."""
    if added := sum(outcome.added for outcome in outcomes):
        flash("Photo added." if added == 1 else f"{added} photos added.")
    for outcome in [outcome for outcome in outcomes if outcome.error or outcome.warnings or not outcome.added][:4]:
        words = outcome.error or "; ".join(outcome.warnings) or "they already have this photo"
        flash(f"{'Refused' if outcome.error else 'Check'} {outcome.file}: {words}."[:300], "bad")


@routes.get("/people")
@needs(Permission.SEE_PEOPLE)
def page() -> str:
    to_review = people.count_to_review(store())
    found, after = (people.to_review(store())[:PAGE], None) if "review" in request.args else one_page(PAGE)
    return render_template("people.html", people=found, after=after, total=people.count(store()), to_review=to_review)


@routes.route("/people/new", methods=["GET", "POST"])
@needs(Permission.EDIT_PEOPLE)
def add() -> ResponseReturnValue:
    fault = renewal = None
    if request.method == "POST":
        # The tick to renew holds for one id and until the next erasure, so a form that is sent again renews nothing.
        mark = f"{erased.count(store())} {request.form.get('id') or request.form.get('name')}"
        try:
            if "agreed" not in request.form:
                raise RecordError("Enrol only someone who has agreed to it")
            new, outcomes = uploads.enrol_new(is_renewal=request.form.get("renew") == mark)
        except (RecordError, PhotoError) as error:
            fault = f"{error}."
            if isinstance(error, ConsentError) and consent.barred(store(), [uploads.id_in_form()]):
                fault, renewal = "Someone with that id withdrew their consent or was erased.", mark
        else:
            _report(outcomes)
            return to_person(new.uid)
    has_hub = link.has_hub(service().folder)
    return render_template("add_person.html", fault=fault, renewal=renewal, has_hub=has_hub), 400 if fault else 200


@routes.route("/people/try", methods=["GET", "POST"])
@needs(Permission.EDIT_PEOPLE)
def try_photo() -> str:
    return render_template("try_photo.html", faces=uploads.try_photo() if request.method == "POST" else None)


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
def change(uid: str) -> ResponseReturnValue:
    """Save what the admin changed in the form, and nothing else: another may have changed the rest meanwhile."""
    name, expires = uploads.text_in("name", "The name"), day_in("expires")
    typed = {"name": name, "expires": expires.isoformat() if expires else None}
    if any(f"shown_{field}" not in request.form for field in typed):
        raise RecordError("That form is out of date. Open their page again")
    edited = {field: value for field, value in typed.items() if value != _shown(field)}
    try:
        ticked = _ticked_groups()
    except RecordError as error:
        return person(uid, f"Nothing was saved. {error}."), 400
    with store().writing():
        held = with_uid(uid)
        if clashes := [field for field in edited if getattr(held, field) not in (_shown(field), edited[field])]:
            flash(
                f"Nothing was saved: someone else has just changed {', '.join(clashes)}. This is how it now stands.",
                "bad",
            )
            return to_person(uid)
        if edited:
            people.change(store(), held.id, f"{', '.join(edited)} changed", **edited)
        if "forget_mistakes" in request.form:
            people.change(store(), held.id, "least score reset", min_score=0)
        if ticked:
            shown = request.form.getlist("shown_groups")
            groups.assign(store(), held.id, groups.edited(groups.of(store(), held), shown, ticked))
    flash("Saved.")
    return to_person(uid)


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
def add_photos(uid: str) -> ResponseReturnValue:
    _report(uploads.add_photos(with_uid(uid)))
    return to_person(uid)


@routes.post("/people/<uid>/photos/<int(max=999999999999):number>/erase")
@needs(Permission.EDIT_PEOPLE)
def erase_photo(uid: str, number: int) -> ResponseReturnValue:
    erasure.erase_photo(store(), with_uid(uid).id, number)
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
    erasure.erase(store(), [with_uid(uid).id])
    service().gallery.refresh(store())
    flash("They are erased, with their photos and hits.")
    return redirect(url_for(".page"), 303)
