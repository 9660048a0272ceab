"""Who may do what. A route names the permission that opens it; one that names none is for admins alone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from flask import Flask, Request, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug import Response

from fanlight.core.addresses import as_ip, own_names
from fanlight.core.roles import Permission, User
from fanlight.core.settings import PageSettings
from fanlight.store import accounts, audit
from fanlight_web.context import store

View = TypeVar("View", bound=Callable[..., Any])
SMALL_FORM_BYTES = 10_000


def _marking(name: str, value: object) -> Callable[[View], View]:
    def mark(view: View) -> View:
        setattr(view, name, value)
        return view

    return mark


def needs(*any_of: Permission) -> Callable[[View], View]:
    """Opens a route to the roles that have any of these permissions."""
    return _marking("needs", any_of)


def open_to(who: Literal["anyone", "door"]) -> Callable[[View], View]:
    """Opens a route with no sign-in: to anyone, or to a door, whose token the route itself checks."""
    return _marking("open_to", who)


def may(*any_of: Permission | str) -> bool:
    """Whether whoever is signed in has any of these permissions. Templates give them by name."""
    return "account" in g and any(g.account.may(Permission(each)) for each in any_of)


def may_open(endpoint: str) -> bool:
    """Whether this machine has that route, and whoever is signed in may use it."""
    return endpoint in current_app.view_functions and may(*needed_for(endpoint))


def needed_for(endpoint: str) -> Sequence[Permission]:
    """The permissions that each open a route."""
    return getattr(current_app.view_functions[endpoint], "needs", [Permission.ADMINISTER])


def identify(token: str) -> User | None:
    """Take the token's holder, if it has one, as whoever makes this request."""
    if user := accounts.holder(store(), token):
        g.account = user
        audit.actor.set(f"{user.label} on the page")
    return user


def bearer(of: Request) -> str | None:
    return of.authorization.token if of.authorization and of.authorization.type == "bearer" else None


class _Cookies(SecureCookieSessionInterface):
    """Keeps the session cookie to the page's own path, and to HTTPS where that is in use."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"  # a proxy's other applications are not to be sent it


def install(app: Flask, settings: PageSettings) -> None:
    """Have every request checked before its route runs."""
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    app.session_interface = _Cookies()
    app.before_request(partial(_check, CSRFProtect(app), set(own_names(settings))))
    app.jinja_env.globals |= {"may": may, "may_open": may_open}


def _check(csrf: CSRFProtect, names: set[str]) -> Response | None:
    audit.actor.set(None)
    view = current_app.view_functions.get(request.endpoint or "")
    who = "anyone" if request.endpoint == "static" else getattr(view, "open_to", None)
    if who == "anyone":
        request.max_content_length = SMALL_FORM_BYTES
    if (request.content_length or 0) > (request.max_content_length or 0):
        abort(413)
    if who == "door":
        return None
    _check_host(names)
    if who != "anyone":
        if not (account := identify(bearer(request) or session.get("token", ""))):
            if request.path.startswith("/api/") or request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate":
                abort(401, "Sign in, or give a token.")
            wanted = request.full_path.rstrip("?") if view and request.method == "GET" and request.path != "/" else None
            return redirect(url_for("signin.form", next=wanted), 303)
        if view and not may_open(request.endpoint or ""):
            abort(403, f"That is not open to a {account.role}.")
    if view and (who == "anyone" or not bearer(request)):  # no other site can make a browser send a token
        try:
            csrf.protect()
        except CSRFError:
            raise CSRFError(
                "That form is out of date, or came from another site. Go back, reload, and try again."
            ) from None
    return None


def _check_host(names: set[str]) -> None:
    """Refuse an unknown host name, or any web site could reach the page by pointing its own name here."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        host = ""
    if host not in names and not as_ip(host):
        abort(400, "This machine does not know itself by that name. Use its IP address, or add the name to page.names.")
