"""Signing in and out: with a password, or by the link that the first start prints."""

import threading

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from fanlight.core.errors import RateLimitError
from fanlight.core.roles import Permission
from fanlight.store import accounts, audit
from fanlight.sync import link
from fanlight.sync.service import Service
from fanlight_web.context import service, store
from fanlight_web.guard import identify, needs, open_to

routes = Blueprint("signin", __name__)
_one_at_a_time = threading.Lock()  # a password's hash takes 32 MB


def gives_first_link(here: Service) -> bool:
    """Whether a start prints a first link.

    It does not where a hub or the campus says who is an admin: the link would lie in the log for good.
    """
    return not link.has_hub(here.folder) and not here.settings.oidc.roles.admin


def verify(name: str, password: str) -> str | None:
    """The account's name, if the password is right."""
    with _one_at_a_time:
        return accounts.verify(store(), name, password, request.remote_addr or "")


def note(action: str) -> None:
    """Audit a sign-in or an attempt at one, with where it came from."""
    audit.note(store(), f"{action} from {request.remote_addr}")


def enter(token: str, destination: str | None = None) -> ResponseReturnValue:
    """Give the browser its new sign-in, and send it on to the page that it first asked for."""
    session.clear()
    session["token"] = token
    identify(token)
    note(f"signed in as {g.account.role}")
    return _go_on(destination)


def _go_on(destination: str | None) -> ResponseReturnValue:
    """Redirect to `destination`. Whatever it holds, it is taken as a path of this site."""
    path = destination.lstrip("/") if destination and destination.isprintable() else ""
    return redirect(f"{request.script_root}/{path}".replace("\\", "%5C"), 303)


def page(fault: str | None = None, status: int = 200) -> ResponseReturnValue:
    """The sign-in page, with the name that was typed."""
    here = service()
    is_new = gives_first_link(here) and not accounts.listing(store())
    campus = url_for("campus.start", next=request.args.get("next")) if here.settings.oidc.issuer else None
    if campus and here.settings.page.url:  # the provider knows only that address, and the cookie must be set there
        campus = here.settings.page.url.rstrip("/") + campus.removeprefix(request.script_root)
    ways = {"campus": campus, "is_joined": link.has_hub(here.folder)}
    return render_template("sign_in.html", fault=fault, is_new=is_new, **ways), status


@routes.route("/sign-in", methods=["GET", "POST"])
@open_to("anyone")
def form() -> ResponseReturnValue:
    if request.method != "POST":
        return page()
    try:
        name = verify(request.form["name"], request.form["password"])
    except RateLimitError as error:
        return page(f"{error}.", 429)
    if name:
        return enter(accounts.sign_in(store(), name), request.args.get("next"))
    audit.actor.set("someone on the page")
    if known := accounts.find(store(), request.form["name"]):  # any other name may be a password in the wrong field
        note(f"wrong password for {known.name}")
    return page("That name and password do not match.", 401)


@routes.errorhandler(CSRFError)
def _out_of_date(_: CSRFError) -> ResponseReturnValue:
    """Answer a form from before the last sign-in or sign-out. After a double tap on Sign in, all is done."""
    typed = request.form.get("name", "").strip().lower()
    if (user := identify(session.get("token", ""))) and typed in ("", user.label.lower()):
        if request.endpoint == "signin.sign_out":
            flash("That page was out of date, so you are still signed in. Try again.", "bad")
        return _go_on(request.args.get("next"))
    return page("That form was out of date, or your browser keeps no cookies. Try again.", 400)


@routes.get("/first/<token>")
@open_to("anyone")
def first(token: str) -> ResponseReturnValue:
    """Sign in by the first link.

    Only a browser that brings back a cookie uses the link up. A link checker or a chat's preview does not.
    """
    if identify(session.get("token", "")):
        return _go_on(None)
    if gives_first_link(service()) and accounts.is_first_link(store(), token):
        if "again" not in request.args:
            session["keeps_cookies"] = True
            return redirect(url_for(".first", token=token, again=1), 303)
        if request.method != "GET" or "keeps_cookies" not in session:
            return page("To use this link, open it in a browser that keeps cookies.")
        if accounts.use_first_link(store(), token):
            return enter(accounts.sign_in(store(), None))
    flash("That link has been used, or is out of date.", "bad")
    return redirect(url_for(".form", used=1), 303)


@routes.post("/sign-out")
@needs(Permission.OWN_ACCOUNT)
def sign_out() -> ResponseReturnValue:
    accounts.sign_out(store(), session.get("token", ""))
    note("signed out")
    session.clear()
    if g.account.via:
        flash(f"You are signed out here. On a shared computer, sign out of your {g.account.via} account too.")
    return redirect(url_for(".form"), 303)
