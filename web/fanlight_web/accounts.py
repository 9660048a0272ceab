"""The Account page: one's own password, and for an admin the accounts."""

from flask import Blueprint, abort, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RateLimitError, RecordError
from fanlight.core.roles import Permission
from fanlight.store import accounts, external_sessions
from fanlight_web.context import store
from fanlight_web.guard import may, needs
from fanlight_web.signin import verify

routes = Blueprint("accounts", __name__, url_prefix="/accounts")
ROLE_HINTS = {
    "viewer": "looks at people, hits and registers",
    "registrar": "people, rosters and classes",
    "teacher": "their own classes",
    "marshal": "who is on site",
    "technician": "doors and set-up, with no names",
    "admin": "everything",
}


@routes.get("")
@needs(Permission.OWN_ACCOUNT)
def page(fault: str | None = None) -> str:
    if not may(Permission.ADMINISTER):
        return render_template("accounts.html", fault=fault)
    listed = {"accounts": accounts.listing(store()), "external": external_sessions.find(store())}
    return render_template("accounts.html", fault=fault, roles=ROLE_HINTS, **listed)


@routes.errorhandler(RecordError)
@routes.errorhandler(RateLimitError)
def _refuse(error: RecordError | RateLimitError) -> ResponseReturnValue:
    """Show the page again with an error, and with what was typed."""
    return page(f"{error}."), 429 if isinstance(error, RateLimitError) else 400


def _done(words: str) -> ResponseReturnValue:
    flash(words)
    return redirect(url_for(".page"), 303)


@routes.post("")
@needs(Permission.ADMINISTER)
def add() -> ResponseReturnValue:
    name, role, password = request.form["name"].strip(), request.form["role"], request.form["password"]
    try:
        accounts.add(store(), name, role, password, None if g.account.name else session.get("token"))
    except RecordError:
        # The very same account is no fault: the form was sent twice.
        if accounts.find(store(), name) != accounts.Account(name, role) or not verify(name, password):
            raise
    return _done(f"Added {name}.")


@routes.post("/role")
@needs(Permission.ADMINISTER)
def set_role() -> ResponseReturnValue:
    accounts.set_role(store(), name := request.form["account"], role := request.form["role"])
    return _done(f"{name} is now {role}.")


@routes.post("/remove")
@needs(Permission.ADMINISTER)
def remove() -> ResponseReturnValue:
    with store().writing():
        if accounts.find(store(), name := request.form["name"]):
            accounts.remove(store(), name)
    return _done(f"Removed {name}.")


@routes.post("/sign-out")
@needs(Permission.ADMINISTER)
def sign_out_another() -> ResponseReturnValue:
    external_sessions.end_those_of(store(), name := request.form["name"])
    return _done(f"{name} is signed out.")


@routes.post("/password")
@needs(Permission.OWN_ACCOUNT)
def change_password() -> ResponseReturnValue:
    if g.account.via or not (name := g.account.name):
        abort(400, "You have no password here to change.")
    if verify(name, request.form["old"]):
        accounts.reset(store(), name, request.form["password"], session.get("token"))
    elif not verify(name, request.form["password"]):  # if the new one is right already, the form was sent twice
        raise RecordError("That is not your present password")
    session["token"] = accounts.sign_in(store(), name)
    return _done("Your password is changed.")
