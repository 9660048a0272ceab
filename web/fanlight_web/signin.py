"""Signing in and out, and accounts."""

import threading

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.store import accounts, audit
from fanlight_web.context import store
from fanlight_web.guard import needs, open_to

routes = Blueprint("signin", __name__)
_one_at_a_time = threading.Lock()  # a password's hash takes 32 MB


def _verify(name: str, password: str) -> str | None:
    with _one_at_a_time:
        return accounts.verify(store(), name, password, request.remote_addr or "")


def _enter(name: str | None) -> ResponseReturnValue:
    session.clear()
    session["token"] = accounts.sign_in(store(), name)
    return redirect(url_for("overview.page"), 303)


@routes.route("/sign-in", methods=["GET", "POST"])
@open_to("anyone")
def form() -> ResponseReturnValue:
    is_tried = request.method == "POST"
    if is_tried and (name := _verify(request.form["name"], request.form["password"])):
        return _enter(name)
    return render_template(
        "sign_in.html", failed=is_tried, is_new=not accounts.listing(store())
    ), 401 if is_tried else 200


@routes.get("/first/<token>")
@open_to("anyone")
def first(token: str) -> ResponseReturnValue:
    if not accounts.use_first_link(store(), token):
        return redirect(url_for("overview.page"), 303)
    return _enter(None)


@routes.post("/sign-out")
@needs(Permission.OWN_ACCOUNT)
def sign_out() -> ResponseReturnValue:
    accounts.sign_out(store(), session.get("token", ""))
    session.clear()
    return redirect(url_for("signin.form"), 303)


@routes.get("/accounts")
@needs(Permission.OWN_ACCOUNT)
def account_list() -> str:
    if g.account.role != "admin":
        return render_template("accounts.html")
    return render_template("accounts.html", accounts=accounts.listing(store()), changes=audit.latest(store(), 30))


@routes.post("/accounts")
@needs(Permission.ADMINISTER)
def add() -> ResponseReturnValue:
    name = request.form["name"].strip()
    try:
        accounts.add(store(), name, request.form["role"], request.form["password"])
    except RecordError as error:
        flash(f"{error}.", "bad")
    else:
        if g.account.name is None:
            return _enter(name)
        flash(f"Added {name}.")
    return redirect(url_for(".account_list"), 303)


@routes.post("/accounts/remove")
@needs(Permission.ADMINISTER)
def remove() -> ResponseReturnValue:
    accounts.remove(store(), request.form["name"])
    return redirect(url_for(".account_list"), 303)


@routes.post("/accounts/password")
@needs(Permission.OWN_ACCOUNT)
def change_password() -> ResponseReturnValue:
    if not (name := _verify(g.account.name or "", request.form["old"])):
        flash("That is not your present password.", "bad")
        return redirect(url_for(".account_list"), 303)
    accounts.reset(store(), name, request.form["password"])
    response = _enter(name)
    flash("Your password is changed.")
    return response
