"""Aiming the camera: the zone, what the harvester sees, and advice."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.agent.advice import MIN_PASSAGES, advice
from fanlight.core.errors import SettingsError
from fanlight.core.settings import Polygon
from fanlight_web.context import agent, store
from fanlight_web.guard import open_to

routes = Blueprint("setup", __name__)
MAX_CORNERS = 24


@routes.get("/set-up")
@open_to("admin")
def page() -> str:
    door = agent()
    return render_template(
        "set_up.html",
        zone=door.zone,
        is_drawn=bool(door.drawn_zone),
        ignored=door.settings.ignore,
        advice=advice_part(),
    )


@routes.get("/set-up/advice")
@open_to("admin")
def advice_part() -> str:
    recent = agent().recent.copy()
    return render_template("advice.html", checks=advice(recent), seen=len(recent), fewest=MIN_PASSAGES)


@routes.post("/set-up/zone")
def save_zone() -> ResponseReturnValue:
    agent().draw_zone(store(), None if "forget" in request.form else _polygon(request.form["zone"]))
    flash("The drawn zone is forgotten." if "forget" in request.form else "The zone is saved, and in use.")
    return redirect(url_for(".page"), 303)


def _polygon(text: str) -> Polygon:
    from pydantic import TypeAdapter, ValidationError

    try:
        if len(zone := TypeAdapter[Polygon](Polygon).validate_json(text)) <= MAX_CORNERS:
            return zone
    except ValidationError:
        pass
    raise SettingsError(f"A zone needs 3 to {MAX_CORNERS} corners, in order round an area")
