"""Who may do what. A route needs a sign-in, and one that changes anything needs an admin, unless it is marked."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, Request, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug import Response

from fanlight.core.addresses import as_ip, own_names
from fanlight.core.settings import PageSettings
from fanlight.store import accounts, audit
from fanlight_web.context import store

View = TypeVar("View", bound=Callable[..., Any])
SMALL_FORM_BYTES = 10_000


def open_to(who: str) -> Callable[[View], View]:
    """`who` is anyone, a viewer, an admin; or a door, whose token the route itself checks."""

    def mark(view: View) -> View:
        view.open_to = who  # type: ignore[attr-defined]
        return view

    return mark


def bearer(of: Request) -> str | None:
    return of.authorization.token if of.authorization and of.authorization.type == "bearer" else None


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask, settings: PageSettings) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    app.session_interface = _Cookies()
    app.before_request(partial(_check, CSRFProtect(app), set(own_names(settings))))


def _check(csrf: CSRFProtect, names: set[str]) -> Response | None:
    audit.actor.set(None)
    view = current_app.view_functions.get(request.endpoint or "")
    usual = "viewer" if request.method in ("GET", "HEAD", "OPTIONS") else "admin"
    who = "anyone" if request.endpoint == "static" else getattr(view, "open_to", usual)
    if who == "anyone":
        request.max_content_length = SMALL_FORM_BYTES
    if (request.content_length or 0) > (request.max_content_length or 0):
        abort(413)
    if who == "door":
        return None
    _check_host(names)
    if who != "anyone":
        if not (account := accounts.holder(store(), bearer(request) or session.get("token", ""))):
            if request.path.startswith("/api/") or request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate":
                abort(401, "Sign in, or give a token.")
            return redirect(url_for("signin.form"), 303)
        g.account = account
        audit.actor.set(f"{account.name or 'the first link'} on the page")
        if who == "admin" and account.role != "admin" and view:
            abort(403, "Only an admin can do that.")
    if view and (who == "anyone" or not bearer(request)):  # no other site can make a browser send a token
        try:
            csrf.protect()
        except CSRFError:
            abort(400, "That form is out of date, or came from another site. Go back, reload, and try again.")
    return None


def _check_host(names: set[str]) -> None:
    """Any web site could otherwise reach the page by pointing a name of its own at this machine."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        host = ""
    if host not in names and not as_ip(host):
        abort(400, "This machine does not know itself by that name. Use its IP address, or add the name to page.names.")
