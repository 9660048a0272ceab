"""Signing in with a campus account, by OpenID Connect. What a sign-in needs meanwhile is in the browser's cookie."""

from typing import TYPE_CHECKING

from flask import Blueprint, abort, current_app, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import FanlightError
from fanlight.store import accounts, audit
from fanlight_web import signin
from fanlight_web.context import service, store
from fanlight_web.guard import open_to

if TYPE_CHECKING:
    from fanlight_web.oidc import Provider

routes = Blueprint("campus", __name__, url_prefix="/sign-in/campus")
MAX_PATH_LENGTH = 500  # of the page to go on to, since a cookie is small


def _provider() -> "Provider":
    if not (settings := service().settings.oidc).issuer:
        abort(404, "Campus sign-in is not set up here.")
    if "provider" not in current_app.extensions:
        from fanlight_web.oidc import Provider  # slow and large, so only once somebody uses it

        current_app.extensions["provider"] = Provider(settings)
    return current_app.extensions["provider"]


@routes.errorhandler(FanlightError)
def _refuse(error: FanlightError) -> ResponseReturnValue:
    return signin.page(f"{error}.", 400)


@routes.get("")
@open_to("anyone")
def start() -> ResponseReturnValue:
    provider, wanted = _provider(), request.args.get("next", "")
    session["next"] = wanted if len(wanted) <= MAX_PATH_LENGTH else ""
    return provider.send_browser(url_for(".callback", _external=True))


@routes.get("/callback")
@open_to("anyone")
def callback() -> ResponseReturnValue:
    provider = _provider()
    if request.method != "GET" or not provider.expects(request.args.get("state", "")):
        if accounts.holder(store(), session.get("token", "")):  # the answer was opened a second time
            return redirect(url_for("overview.page"), 303)
        return signin.page("That sign-in is out of date, or was begun in another browser. Try again.", 400)
    if (user := provider.receive_user()).roles:
        return signin.enter(accounts.sign_in_external(store(), user), session.get("next"))
    accounts.sign_out(store(), session.pop("token", ""))
    audit.actor.set(f"{user.label} on the page")
    signin.note("sign-in refused for want of a role")
    return signin.page(f"{user.name} has no role in Fanlight. Ask an admin to put you in a group that has one.", 403)
