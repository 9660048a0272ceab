"""Withdrawing and renewing one person's consent, on their page and through the API."""

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from fanlight.core.consent_wording import is_refusal
from fanlight.core.roles import Permission
from fanlight.gallery import consent
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.hits import day_in
from fanlight_web.people import to_person, with_uid

routes = Blueprint("consent", __name__)


def withdraw_as_asked(uid: str, field: str = "note") -> None:
    consent.withdraw(store(), with_uid(uid).id, request.form.get(field, ""))
    service().gallery.refresh(store())


def renew_as_asked(uid: str) -> None:
    consent.renew(store(), consent.NewPerson(with_uid(uid).id, request.form.get("consent"), expires=day_in("expires")))


@routes.post("/people/<uid>/withdraw")
@needs(Permission.EDIT_PEOPLE)
def withdraw(uid: str, field: str = "note") -> ResponseReturnValue:
    withdraw_as_asked(uid, field)
    flash("Their consent is withdrawn, and they are no longer named.")
    return to_person(uid)


@routes.post("/people/<uid>/consent")
@needs(Permission.EDIT_PEOPLE)
def renew(uid: str) -> ResponseReturnValue:
    if is_refusal(request.form.get("consent", "")):  # whoever types "withdrawn" here means just that
        return withdraw(uid, "consent")
    with store().writing():
        if request.form.get("decided") != repr(with_uid(uid).consented_at):
            flash(
                "Nothing was recorded: their consent changed after you opened this page. This is how it now stands.",
                "bad",
            )
        else:
            renew_as_asked(uid)
            flash("Their consent is recorded.")
    return to_person(uid)
