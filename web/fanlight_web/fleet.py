"""A hub's doors."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.hub import fleet, invitations
from fanlight.store import doors
from fanlight_web.context import service, store
from fanlight_web.uploads import groups_in_form

routes = Blueprint("fleet", __name__)


@routes.app_template_global()
def all_doors() -> list[fleet.DoorStatus]:
    """Those in last_error first."""
    found = fleet.listing(store(), service().settings)
    return sorted(found, key=lambda door: (door.revoked, not door.silent, not door.faults))


@routes.get("/api/v1/doors")
def door_list() -> dict[str, Any]:
    return {"doors": list(map(asdict, all_doors()))}


@routes.get("/doors")
def page() -> str:
    return render_template("doors.html")


@routes.post("/doors")
def invite() -> str:
    name, url = request.form["name"], request.form["url"]
    link = invitations.invite(store(), name, groups_in_form(), url, service().settings.page)
    return render_template("doors.html", invited=link)


@routes.post("/doors/revoke")
def revoke() -> ResponseReturnValue:
    doors.revoke(store(), request.form["name"])
    flash("The door is revoked. It can send and fetch nothing more.")
    return redirect(url_for(".page"), 303)
