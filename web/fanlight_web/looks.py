"""Audits looks at people's records and movements. It goes by a route's permission, so a new route is covered too."""

import logging

from flask import Response, current_app, g, request

from fanlight.core.errors import StoreError
from fanlight.core.roles import Permission
from fanlight.store import audit, people
from fanlight_web.context import store
from fanlight_web.guard import needed_for

MAX_SINGLED_OUT = 5  # a search that finds no more people is a look at each
# What the log says of a look at one person, and of a look at a list. An export of a list notes itself.
ACTIONS = {
    Permission.SEE_PEOPLE: ("record looked at", "list of people looked at"),
    Permission.EDIT_PEOPLE: ("record looked at", "list of people looked at"),
    Permission.SEE_HITS: ("hits looked at", "latest hits or live view looked at"),
    Permission.CORRECT_HITS: ("hits looked at", "latest hits or live view looked at"),
    Permission.SEE_REGISTERS: ("attendance looked at", "registers looked at"),
    Permission.SEE_ON_SITE: ("whereabouts looked at", "who is on site looked at"),
    Permission.EXPORT: ("movements exported", None),
}


def at(*ids: str) -> None:
    """Say that this request singles out these people. One whose uid is in the route's path is known anyway."""
    g.setdefault("looked_at", set()).update(ids)


def at_list(permission: Permission) -> None:
    """Note a look at a list. It is shown even if that fails, since a full disk must not stop a roll call."""
    try:
        if action := ACTIONS[permission][1]:
            audit.note_look(store(), action)
    except StoreError as error:
        logging.getLogger("fanlight").warning("A look is missing from the audit log: %s", error)


def note(response: Response) -> Response:
    """Audit what a request looked at, once it is answered. A picture is part of the page that shows it."""
    if (
        "account" not in g
        or request.method != "GET"
        or response.status_code != 200
        or "image/" in str(response.mimetype)
    ):
        return response
    if not (permission := next((each for each in needed_for(request.endpoint or "") if each in ACTIONS), None)):
        return response
    uid = (request.view_args or {}).get("uid")
    if uid and (person := people.with_uid(store(), uid)):
        at(person.id)
    try:
        for each in sorted(g.get("looked_at", ())):
            audit.note_look(store(), ACTIONS[permission][0], each)
    except StoreError as error:  # by now Flask would no longer pass it to the error handlers
        response.close()
        return current_app.make_response(current_app.handle_user_exception(error))
    if not g.get("looked_at"):
        at_list(permission)
    return response
