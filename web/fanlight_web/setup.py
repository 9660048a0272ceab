"""Aiming the camera: the zone, the entry line, what the harvester sees, and advice."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.agent.advice import MIN_PASSAGES
from fanlight.core.errors import SettingsError
from fanlight.core.roles import Permission
from fanlight.core.settings import Corner, Line, Polygon, encloses_an_area
from fanlight.harvest.harvester import smallest_face
from fanlight.harvest.zone import has_room
from fanlight_web.context import agent, store
from fanlight_web.guard import needs

routes = Blueprint("setup", __name__)
MAX_CORNERS = 24


@routes.get("/set-up")
@needs(Permission.EDIT_DOORS)
def page() -> str:
    return _page(agent().zone)


def _page(zone: Polygon | None, fault: str | None = None) -> str:
    door = agent()
    return render_template(
        "set_up.html",
        zone=zone,
        fault=fault,
        is_drawn=bool(door.drawn_zone),
        line=door.entry_line,
        is_line_drawn=bool(door.drawn_line),
        ignored=door.settings.ignore,
        advice=advice_part(),
    )


@routes.get("/set-up/advice")
@needs(Permission.EDIT_DOORS)
def advice_part() -> str:
    advisor = agent().advisor
    return render_template("advice.html", checks=advisor.checks(), seen=advisor.passages, fewest=MIN_PASSAGES)


@routes.post("/set-up/advice")
@needs(Permission.EDIT_DOORS)
def restart_advice() -> ResponseReturnValue:
    agent().advisor.restart()
    flash("The advice starts afresh.")
    return redirect(url_for(".page"), 303)


@routes.post("/set-up/zone")
@needs(Permission.EDIT_DOORS)
def save_zone() -> ResponseReturnValue:
    zone = None if "forget" in request.form else _corners(request.form["zone"])
    if zone and (fault := _fault_in(zone)):
        return _page(zone, f"The zone is not saved. {fault}"), 400  # with the drawing, so that it can be mended
    agent().draw_zone(store(), zone)
    flash("The zone is saved, and in use." if zone else "The drawn zone is forgotten.")
    return redirect(url_for(".page"), 303)


@routes.post("/set-up/line")
@needs(Permission.EDIT_DOORS)
def save_line() -> ResponseReturnValue:
    line = None if "forget" in request.form else _line(request.form["line"])
    agent().draw_line(store(), line)
    flash("The line is saved, and in use." if line else "The drawn line is forgotten.")
    return redirect(url_for(".page"), 303)


def _line(text: str) -> Line:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter[Line](Line).validate_json(text)
    except ValidationError:
        raise SettingsError("A line needs two ends, at different places in the picture") from None


def _fault_in(zone: Polygon) -> str | None:
    if not encloses_an_area(zone):
        return "Its corners must go round an area, with no sides crossing."
    settings, image = agent().settings, agent().live_view.image
    size = settings.camera.size if image is None else (image.shape[1], image.shape[0])
    if not has_room(size, zone, settings.ignore, face := smallest_face(settings, *size)):
        return f"It is too small for a face, which must be at least {face:.0f} pixels high to count."
    return None


def _corners(text: str) -> Polygon:
    from pydantic import TypeAdapter, ValidationError

    try:
        if 3 <= len(zone := TypeAdapter(tuple[Corner, ...]).validate_json(text)) <= MAX_CORNERS:
            return zone
    except ValidationError:
        pass
    raise SettingsError(f"A zone needs 3 to {MAX_CORNERS} corners, in order round an area")
