"""A hub's doors: the list, each door's page, and inviting, renaming, regrouping and revoking them."""

import secrets
from typing import Any, get_args

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError
from fanlight.core.files import csv_parts
from fanlight.core.roles import Permission
from fanlight.core.text import searchable
from fanlight.hub import door_changes, door_status, fleet, invitations, machines, tokens
from fanlight.hub.door_status import DoorStatus
from fanlight.store import doors, groups
from fanlight.store.doors import Door
from fanlight.sync import bundles
from fanlight_web import door_settings
from fanlight_web.context import service, store
from fanlight_web.guard import needs

routes = Blueprint("fleet", __name__)
PAGE = 50
ORDER = get_args(door_status.State)
routes.add_app_template_global(secrets.token_urlsafe, "nonce")
routes.add_app_template_global(fleet.named, "named")


def _listing(removed_too: bool = False) -> list[DoorStatus]:
    """The doors, with those that need attention first."""
    found = door_status.listing(store(), service().settings, removed_too)
    return sorted(found, key=lambda door: (ORDER.index(door.state), door.door.casefold()))


@routes.app_template_global()
def first_doors() -> tuple[list[DoorStatus], int]:
    """As many doors as fit on the Fleet page, and how many there are."""
    return (found := _listing())[:PAGE], len(found)


@routes.app_template_global()
def may_read_expressions() -> list[str]:
    return fleet.may_read_expressions(store())


@routes.app_template_global()
def all_groups() -> list[groups.Group]:
    return groups.listing(store())


def with_uid(uid: str) -> Door:
    return doors.with_uid(store(), uid) or abort(404, "There is no such door.")


def _mark(door: Door) -> str:
    """A short value that tells one of a door's invitations from the next."""
    return bundles.mark(door.bundle_key).hex()


def to_door(uid: str, words: str, kind: str = "message") -> ResponseReturnValue:
    flash(words, kind)
    return redirect(url_for("fleet.door", uid=uid), 303)


@routes.get("/api/v1/doors")
@needs(Permission.SEE_DOORS)
def door_list() -> dict[str, Any]:
    return {"doors": list(map(vars, _listing()))}


@routes.get("/doors")
@needs(Permission.SEE_DOORS)
def page(fault: str | None = None) -> str:
    words, start = searchable(request.args.get("q", "")[:200]), max(request.args.get("after", 0, type=int), 0)
    found = [door for door in _listing(removed_too=True) if not words or words in searchable(door.door)]
    after = start + PAGE if start + PAGE < len(found) else None
    template = "door_list.html" if "part" in request.args else "doors.html"
    return render_template(template, doors=found[start : start + PAGE], after=after, fault=fault)


@routes.get("/doors/<uid>")
@needs(Permission.SEE_DOORS)
def door(uid: str, fault: str | None = None) -> str:
    held = with_uid(uid)
    (status,) = door_status.statuses(store(), service().settings, [held])
    if "part" in request.args:
        return render_template("door_state.html", door=held, status=status)
    return render_template(
        "door.html", door=held, status=status, machines=machines.of(store(), held), mark=_mark(held), fault=fault
    )


@routes.get("/doors/settings")
@routes.get("/doors/<uid>/settings")
@needs(Permission.SEE_DOORS)
def settings(uid: str | None = None) -> str:
    return door_settings.form(with_uid(uid) if uid else None)


@routes.post("/doors/settings")
@routes.post("/doors/<uid>/settings")
@needs(Permission.EDIT_DOORS)
def save_settings(uid: str | None = None) -> ResponseReturnValue:
    return door_settings.save(with_uid(uid) if uid else None)


def _groups_in_form() -> set[str]:
    """The groups that are ticked, and the new one, if one is named."""
    ticked, new = request.form.getlist("groups"), groups.checked(filter(str.strip, [request.form.get("new_group", "")]))
    return {*(groups.chosen(store(), ticked) if ticked or not new else ()), *new}


@routes.post("/doors")
@routes.post("/doors/<uid>/invite")
@needs(Permission.ENROL_DOORS)
def invite(uid: str | None = None) -> ResponseReturnValue:
    """Invite a door.

    A form's nonce stands for one invitation, so sending it again shows the same one and ends no token.
    """
    form = request.form
    try:
        with store().writing():
            if known := invitations.made_for(store(), form["nonce"]):
                if known.machine is not None:
                    return to_door(known.uid, f"{known.name} has joined with that invitation.")
            elif uid and _mark(known := with_uid(uid)) != form["replaces"]:
                return to_door(uid, "Nothing was changed: the door has been invited again since that form.", "bad")
            name, names = (known.name, set()) if known else (doors.free_name(store(), form["name"]), _groups_in_form())
            url = form["url"].strip()
            link = invitations.invite(store(), name, sorted(names), url or " ", service().settings.page, form["nonce"])
    except RecordError as error:
        return door(uid, f"{error}.") if uid else page(f"{error}."), 400
    return render_template("invitation.html", invited=link)


@routes.post("/doors/<uid>/rename")
@needs(Permission.EDIT_DOORS)
def rename(uid: str) -> ResponseReturnValue:
    try:
        renamed = door_changes.rename(store(), service().settings, with_uid(uid).name, request.form["name"])
    except RecordError as error:
        return door(uid, f"{error}."), 400
    return to_door(uid, f"The door is now called {renamed.name}, in its earlier hits and counts too.")


@routes.post("/doors/<uid>/groups")
@needs(Permission.ENROL_DOORS)
def regroup(uid: str) -> ResponseReturnValue:
    try:
        with store().writing():
            held = with_uid(uid)
            wanted = groups.edited(held.groups, request.form.getlist("shown_groups"), _groups_in_form())
            held = doors.set_groups(store(), held.name, wanted)
    except RecordError as error:
        return door(uid, f"{error}."), 400
    return to_door(uid, f"{held.name} now takes: {', '.join(held.groups)}."[:300])


@routes.post("/doors/<uid>/revoke")
@needs(Permission.ENROL_DOORS)
def revoke(uid: str) -> ResponseReturnValue:
    ended = tokens.revoke(store(), with_uid(uid).name, remove="remove" in request.form)
    done = "removed" if ended.removed else "revoked"
    return to_door(uid, f"{ended.name} is {done}. It will be told to erase the hub's people when it next calls.")


@routes.get("/doors/<uid>/people")
@routes.get("/doors/<uid>/people.<any(csv):form>")
@needs(Permission.ENROL_DOORS)
def people_sent(uid: str, form: str | None = None) -> ResponseReturnValue:
    held = with_uid(uid)
    chosen = machines.chosen(store(), held, number := request.args.get("machine", type=int))
    if not form:
        shown = vars(machines.people_sent(store(), held, chosen, 4 * PAGE))
        return render_template("door_people.html", door=held, number=number, machines=chosen, **shown)
    found = machines.people_sent(store(), held, chosen).people
    rows = [(each.id, each.name, "yes" if each.still_held else "no") for each in found]
    headers = {"Content-Disposition": "attachment; filename=people-sent.csv"}
    return Response(csv_parts(["id", "name", "still_held"], rows, for_excel=True), mimetype="text/csv", headers=headers)
