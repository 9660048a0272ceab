"""People: list and search, add one, and try a photo. These routes join those of `person_page`."""

from collections.abc import Sequence

from flask import render_template, request
from flask.typing import ResponseReturnValue

from fanlight.core.errors import ConsentError, PhotoError, RecordError
from fanlight.core.roles import Permission
from fanlight.gallery import consent
from fanlight.store import erased, people
from fanlight.store.people import ListedPerson, Person
from fanlight.sync import link
from fanlight_web import looks, uploads
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.person_page import report_photos, routes

PAGE = 48


def one_page(size: int, by_name: bool = False) -> tuple[list[ListedPerson], str | None]:
    """Those who fit the search, and the value of `after` that gives the next page."""
    text, after = request.args.get("q", "")[:200], request.args.get("after", "")
    found = people.listing(store(), text, after, size + 1, by_name)
    if text and len(found) <= looks.MAX_SINGLED_OUT:
        looks.at(*(person.id for person in found))
    if len(found) <= size:
        return found, None
    return found[:size], people.place_by_name(found[size - 1]) if by_name else found[size - 1].id


@routes.get("/people")
@needs(Permission.SEE_PEOPLE)
def page() -> str:
    found: Sequence[Person]
    if "review" in request.args:
        waiting = [each for each in people.to_review(store()) if each.id > request.args.get("after", "")]
        found, after = waiting[:PAGE], waiting[PAGE - 1].id if waiting[PAGE:] else None
    else:
        found, after = one_page(PAGE, by_name=True)
        if exact := people.listed(store(), request.args.get("q", "")[:200]):  # whose very id it is comes first
            found = [*([] if "after" in request.args else exact), *(each for each in found if each not in exact)]
    counts = {"total": people.count(store()), "to_review": people.count_to_review(store())}
    return render_template("people.html", people=found, after=after, **counts)


@routes.route("/people/new", methods=["GET", "POST"])
@needs(Permission.EDIT_PEOPLE)
def add() -> ResponseReturnValue:
    fault = renewal = None
    if request.method == "POST":
        # The tick to renew holds for one id and until the next erasure, so a form that is sent again renews nothing.
        mark = f"{erased.count(store())} {request.form.get('id') or request.form.get('name')}"
        try:
            return _enrol(is_renewal=request.form.get("renew") == mark)
        except (RecordError, PhotoError) as error:
            fault = f"{error}."
            if isinstance(error, ConsentError) and consent.barred(store(), [uploads.id_in_form()]):
                fault, renewal = "Someone with that id withdrew their consent or was erased.", mark
    has_hub = link.has_hub(service().folder)
    return render_template("add_person.html", fault=fault, renewal=renewal, has_hub=has_hub), 400 if fault else 200


def _enrol(is_renewal: bool) -> ResponseReturnValue:
    if "agreed" not in request.form:
        raise RecordError("Enrol only someone who has agreed to it")
    try:
        new, outcomes = uploads.enrol_new(is_renewal)
    except RecordError:
        if not (held := uploads.already_enrolled()):
            raise
        new, outcomes = held, uploads.add_photos(held, uploads.photos_in_form())
    return report_photos(new.uid, outcomes)


@routes.route("/people/try", methods=["GET", "POST"])
@needs(Permission.EDIT_PEOPLE)
def try_photo() -> ResponseReturnValue:
    try:
        return render_template("try_photo.html", **uploads.try_photo() if request.method == "POST" else {})
    except (RecordError, PhotoError) as error:
        return render_template("try_photo.html", fault=f"{error}."), 400
