"""Withdrawing and renewing one person's consent, on their page and through the API."""

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from fanlight.core.consent_wording import is_refusal
from fanlight.core.roles import Permission
from fanlight.core.text import tidy
from fanlight.gallery import consent
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.hits import day_in
from fanlight_web.person_page import keeping_the_form, to_person, with_uid

routes = Blueprint("consent", __name__)


def withdraw_as_asked(uid: str, field: str = "note") -> None:
    consent.withdraw(store(), with_uid(uid).id, request.form.get(field, ""))
    service().gallery.refresh(store())


def renew_as_asked(uid: str) -> None:
    consent.renew(store(), consent.NewPerson(with_uid(uid).id, request.form.get("consent"), expires=day_in("expires")))


@routes.post("/people/<uid>/withdraw")
@needs(Permission.EDIT_PEOPLE)
@keeping_the_form
def withdraw(uid: str, field: str = "note") -> ResponseReturnValue:
    withdraw_as_asked(uid, field)
    flash("Their consent is withdrawn, and they are no longer named.")
    return to_person(uid)


@routes.post("/people/<uid>/consent")
@needs(Permission.EDIT_PEOPLE)
@keeping_the_form
def renew(uid: str) -> ResponseReturnValue:
    if is_refusal(request.form.get("consent", "")):  # whoever types "withdrawn" here means just that
        return withdraw(uid, field="consent")
    with store().writing():
        held = with_uid(uid)
        if request.form.get("decided") == repr(held.consented_at):
            renew_as_asked(uid)
        elif (held.consent_state, held.consent) != ("given", tidy(request.form.get("consent", ""))):  # no second tap
            flash(
                "Nothing was recorded: their consent changed after you opened this page. This is how it now stands.",
                "bad",
            )
            return to_person(uid)
    flash("Their consent is recorded.")
    return to_person(uid)
