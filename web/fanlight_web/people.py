"""People: search, add, change, export and erase. Addresses hold a uid, since an id may be any text."""

import io
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import PhotoError, RecordError
from fanlight.gallery import erasure, people, person_export
from fanlight.gallery.enrolment import Outcome
from fanlight.sync import link
from fanlight_web import uploads
from fanlight_web.context import service, store
from fanlight_web.guard import open_to
from fanlight_web.hits import day_in

routes = Blueprint("people", __name__)
PAGE = 48


def with_uid(uid: str) -> dict[str, Any]:
    if not (found := store().db.execute("select id from people where uid = ?", [uid]).fetchone()):
        abort(404, "That person is not on record; they may have been erased.")
    return person_export.summary(store(), found[0])


def one_page(size: int) -> tuple[list[dict[str, Any]], str | None]:
    found = people.listing(store(), request.args.get("q", "")[:200], request.args.get("after", ""), size + 1)
    return found[:size], found[size - 1]["id"] if len(found) > size else None


def _to_person(uid: str) -> ResponseReturnValue:
    return redirect(url_for(".person", uid=uid), 303)


def _report(outcomes: list[Outcome]) -> None:
    """Briefly, because these travel in a cookie."""
    if added := sum(outcome.added for outcome in outcomes):
        flash("Photo added." if added == 1 else f"{added} photos added.")
    for outcome in [outcome for outcome in outcomes if outcome.error or outcome.warnings or not outcome.added][:4]:
        words = outcome.error or "; ".join(outcome.warnings) or "they already have this photo"
        flash(f"{'Refused' if outcome.error else 'Check'} {outcome.file}: {words}."[:300], "bad")


@routes.get("/people")
def page() -> str:
    found, after = one_page(PAGE)
    return render_template("people.html", people=found, after=after, total=store().db.table("people").count)


@routes.route("/people/new", methods=["GET", "POST"])
@open_to("admin")
def add() -> ResponseReturnValue:
    fault = None
    if request.method == "POST":
        try:
            if "agreed" not in request.form:
                raise RecordError("Enrol only someone who has agreed to it")
            new, outcomes = uploads.enrol_new()
        except (RecordError, PhotoError) as error:
            fault = f"{error}."
        else:
            _report(outcomes)
            return _to_person(people.require(store().db, new.id)["uid"])
    has_hub = (service().folder / link.FILE).exists()
    return render_template("add_person.html", fault=fault, has_hub=has_hub), 400 if fault else 200


@routes.route("/people/try", methods=["GET", "POST"])
@open_to("admin")
def try_photo() -> str:
    return render_template("try_photo.html", faces=uploads.try_photo() if request.method == "POST" else None)


@routes.get("/people/<uid>")
def person(uid: str) -> str:
    return render_template("person.html", person=with_uid(uid))


@routes.post("/people/<uid>")
def change(uid: str) -> ResponseReturnValue:
    held, expires = with_uid(uid), day_in("expires")
    wanted = {
        "name": uploads.text_in("name", "The name"),
        "consent": uploads.text_in("consent", "The record of consent"),
        "expires": expires.isoformat() if expires else None,
    }
    with store().writing() as db:
        if differing := {field: value for field, value in wanted.items() if held[field] != value}:
            people.update(db, held["id"], differing, f"{', '.join(differing)} changed")
        if "forget_mistakes" in request.form:
            people.update(db, held["id"], {"least_score": 0}, "least score reset")
        if request.form.get("groups", ", ".join(held["groups"])) != ", ".join(held["groups"]):
            people.set_groups(db, held["id"], uploads.groups_in_form())
    flash("Saved.")
    return _to_person(uid)


@routes.get("/people/<uid>/photo.jpg")
@routes.get("/people/<uid>/photos/<int(max=999999999999):number>.jpg")
def photo(uid: str, number: int = 0) -> Response:
    sql = (
        "select crop from faces join people on people.id = person"
        " where people.uid = ?1 and ?2 in (0, faces.id) order by faces.id"
    )
    return Response((store().db.execute(sql, [uid, number]).fetchone() or abort(404))[0], mimetype="image/jpeg")


@routes.post("/people/<uid>/photos")
def add_photos(uid: str) -> ResponseReturnValue:
    _report(uploads.add_photos(with_uid(uid)))
    return _to_person(uid)


@routes.post("/people/<uid>/photos/<int(max=999999999999):number>/erase")
def erase_photo(uid: str, number: int) -> ResponseReturnValue:
    erasure.erase_photo(store(), with_uid(uid)["id"], number)
    flash("The photo is erased.")
    return _to_person(uid)


@routes.get("/people/<uid>/export.zip")
@open_to("admin")
def export(uid: str) -> Response:
    person_export.export(store(), with_uid(uid)["id"], file := io.BytesIO())
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="person.zip")


@routes.post("/people/<uid>/erase")
def erase(uid: str) -> ResponseReturnValue:
    erasure.erase(store(), [with_uid(uid)["id"]])
    service().gallery.refresh(store())
    flash("They are erased, with their photos and hits.")
    return redirect(url_for(".page"), 303)
