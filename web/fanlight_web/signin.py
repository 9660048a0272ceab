"""Signing in and out, and accounts."""

import secrets
import threading
import time
from collections import deque

from flask import Blueprint, abort, current_app, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError
from fanlight.store import accounts, audit
from fanlight_web.context import store
from fanlight_web.guard import open_to

routes = Blueprint("signin", __name__)
WINDOW_SECONDS = 300
MAX_FOR_BOTH, MAX_FROM_ADDRESS, MAX_FOR_NAME = 5, 20, 50  # so that one guesser cannot lock the owner out


class FirstLink:
    """While there are no accounts, it signs in the first to open it."""

    def __init__(self, is_needed: bool) -> None:
        self.token, self._lock = secrets.token_urlsafe(24) if is_needed else None, threading.Lock()

    def use(self, token: str) -> bool:
        with self._lock:
            if is_right := bool(self.token and secrets.compare_digest(token.encode(), self.token.encode())):
                self.token = None
            return is_right


class Attempts:
    def __init__(self) -> None:
        self._failures = deque[tuple[float, str, str]](maxlen=10_000)
        self._one_at_a_time = threading.Lock()  # a password's hash takes 32 MB

    def verify(self, name: str, password: str) -> str | None:
        tried, address = name.strip().lower()[:100], request.remote_addr or ""
        with self._one_at_a_time:
            recent = [each[1:] for each in self._failures if each[0] > time.monotonic() - WINDOW_SECONDS]
            if (
                recent.count((tried, address)) >= MAX_FOR_BOTH
                or sum(each[1] == address for each in recent) >= MAX_FROM_ADDRESS
                or sum(each[0] == tried for each in recent) >= MAX_FOR_NAME
            ):
                abort(429, "Too many wrong passwords. Wait five minutes.")
            if not (known := accounts.verify(store(), name, password)):
                self._failures.append((time.monotonic(), tried, address))
            return known


def _enter(name: str | None) -> ResponseReturnValue:
    session.clear()
    session["token"] = accounts.sign_in(store(), name)
    return redirect(url_for("overview.page"), 303)


@routes.route("/sign-in", methods=["GET", "POST"])
@open_to("anyone")
def form() -> ResponseReturnValue:
    is_tried = request.method == "POST"
    if is_tried and (name := current_app.extensions["attempts"].verify(request.form["name"], request.form["password"])):
        return _enter(name)
    return render_template(
        "sign_in.html", failed=is_tried, is_new=not accounts.listing(store())
    ), 401 if is_tried else 200


@routes.get("/first/<token>")
@open_to("anyone")
def first(token: str) -> ResponseReturnValue:
    if accounts.listing(store()) or not current_app.extensions["first_link"].use(token):
        return redirect(url_for("overview.page"), 303)
    return _enter(None)


@routes.post("/sign-out")
@open_to("viewer")
def sign_out() -> ResponseReturnValue:
    accounts.sign_out(store(), session.get("token", ""))
    session.clear()
    return redirect(url_for("signin.form"), 303)


@routes.get("/accounts")
def account_list() -> str:
    if g.account.role != "admin":
        return render_template("accounts.html")
    return render_template("accounts.html", accounts=accounts.listing(store()), changes=audit.latest(store(), 30))


@routes.post("/accounts")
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
def remove() -> ResponseReturnValue:
    accounts.remove(store(), request.form["name"])
    return redirect(url_for(".account_list"), 303)


@routes.post("/accounts/password")
@open_to("viewer")
def change_password() -> ResponseReturnValue:
    if not (name := current_app.extensions["attempts"].verify(g.account.name or "", request.form["old"])):
        flash("That is not your present password.", "bad")
        return redirect(url_for(".account_list"), 303)
    accounts.reset(store(), name, request.form["password"])
    response = _enter(name)
    flash("Your password is changed.")
    return response
