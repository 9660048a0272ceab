"""A hub's account opens a door's page, with no password on the door.

The browser goes from the hub to the door, which gives it a random challenge; back to the hub, which signs who it is
together with that challenge; and to the door again. So the door needs neither a true clock nor a way to the hub.
The key comes from the door's token, and the hub sends a ticket only to the address that the door reported.
"""

import hashlib
import secrets
import time
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeSerializer

from fanlight.core.addresses import is_safe_url
from fanlight.core.clock import HOUR
from fanlight.core.roles import ROLES, Permission, User
from fanlight.store import accounts, audit, doors
from fanlight.sync import link
from fanlight_web import signin
from fanlight_web.context import service, store
from fanlight_web.guard import needs, open_to

at_hub = Blueprint("door_access", __name__)
at_door = Blueprint("hub_access", __name__)
HUB_PATH, DOOR_PATH = "/doors/open", "/sign-in/hub"
CHALLENGE_SECONDS = 300
SESSION_SECONDS = HOUR  # short, since the door does not hear when the hub's account ends


def _signer(token_hash: str, machine: str | None) -> URLSafeSerializer:
    """The signer of tickets for a door's page.

    The machine's secret is in the key, so an invitation that has been used opens nothing.
    """
    return URLSafeSerializer(f"{token_hash}.{machine}", "door page", signer_kwargs={"digest_method": hashlib.sha256})


@at_hub.get(HUB_PATH)
@needs(Permission.SEE_DOORS)
def open_door() -> ResponseReturnValue:
    uid = request.args.get("uid", "")
    door = doors.with_uid(store(), uid) if uid.isalnum() else doors.find(store(), request.args.get("name", ""))
    if not door or not door.token_hash:
        abort(404, "This hub has no such door, or has revoked it.")
    if not (address := door.report and door.report.page) or not is_safe_url(address):
        abort(409, f"{door.name} has not told the hub where its page is. It must run this version, with its page on.")
    ticket: dict[str, Any] = {"hub": url_for(".open_door", _external=True)}
    if challenge := request.args.get("challenge", "")[:100]:
        ticket = {"challenge": challenge, "name": g.account.label, "roles": g.account.roles}
        audit.note(store(), f"opened the page of door {door.name}")
    signed = _signer(door.token_hash, door.machine).dumps(ticket)
    return redirect(f"{address.rstrip('/')}{DOOR_PATH}?ticket={signed}", 303)


@at_door.get(DOOR_PATH)
@open_to("anyone")
def through_hub() -> ResponseReturnValue:
    if not (joined := link.read(service().folder)):
        return signin.page("This door has no hub.", 404)
    token, secret = link.split_token(joined.token)
    signer = _signer(accounts.digest(token), accounts.digest(secret) if secret else doors.ANY_MACHINE)
    query = "?" + urlencode({"uid": joined.uid} if joined.uid else {"name": joined.door})
    if "ticket" not in request.args:
        return redirect(f"{joined.url.rstrip('/')}{HUB_PATH}{query}", 303)
    try:
        ticket = signer.loads(request.args["ticket"])
    except BadData:
        return signin.page("That sign-in is not from this door's hub, or the door needs a new invitation.", 403)
    if "hub" in ticket:
        session["challenge"] = secrets.token_urlsafe(24), time.time()
        return redirect(f"{ticket['hub']}{query}&challenge={session['challenge'][0]}", 303)
    challenge, given_at = session.get("challenge", (None, 0))
    if ticket["challenge"] != challenge or not 0 <= time.time() - given_at < CHALLENGE_SECONDS:
        if accounts.holder(store(), session.get("token", "")):  # the ticket was opened a second time
            return redirect(url_for("overview.page"), 303)
        return signin.page("That sign-in is out of date, or was begun in another browser. Try again.", 403)
    user = User(ticket["name"], tuple(role for role in ROLES if role in ticket["roles"]), "hub")
    return signin.enter(accounts.sign_in_external(store(), user, SESSION_SECONDS))
