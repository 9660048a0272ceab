"""The page of what needs attention in the gallery, and what can be done about a pair of look-alikes."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.gallery import attention, merging
from fanlight.store import people
from fanlight_web.context import service, store
from fanlight_web.guard import needs

routes = Blueprint("attention", __name__)
MAX_SHOWN = 50  # of each kind
CHECK_SECONDS = 2


@routes.get("/people/attention")
@needs(Permission.EDIT_PEOPLE)
def page() -> str:
    days = request.args.get("days", "")
    if days and not (days.isdecimal() and len(days) < 6):
        raise RecordError("The days must be a whole number")
    found = attention.findings(store(), service().settings, int(days) if days else None, CHECK_SECONDS)
    return render_template("attention.html", found=found, shown=MAX_SHOWN)


@routes.post("/people/<uid>/merge")
@needs(Permission.EDIT_PEOPLE)
def merge(uid: str) -> ResponseReturnValue:
    if pair := _pair(uid):
        flash(merging.merge(store(), *pair).sentence)
        service().gallery.refresh(store())
    return redirect(url_for(".page"), 303)


@routes.post("/people/<uid>/apart")
@needs(Permission.EDIT_PEOPLE)
def apart(uid: str) -> ResponseReturnValue:
    if pair := _pair(uid):
        merging.tell_apart(store(), *pair)
        flash("They are marked as two people.")
    return redirect(url_for(".page"), 303)


def _pair(uid: str) -> tuple[str, str] | None:
    """The ids of the pair in the form. None after a second tap, or if another member of staff came first."""
    one, other = people.with_uid(store(), uid), people.with_uid(store(), request.form.get("other", ""))
    if one and other:
        return one.id, other.id
    flash("One of them is no longer on record, so there is nothing more to do.")
    return None
