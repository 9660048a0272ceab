"""The form in which a hub sets its doors' settings, for all of them or for one."""

from dataclasses import dataclass
from typing import get_args

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.errors import RecordError, SettingsError
from fanlight.core.hub_settings import EXPRESSIONS, OF_ONE_DOOR, SETTABLE, as_text, from_text
from fanlight.core.labels import Direction, Method
from fanlight.core.roles import Permission
from fanlight.hub import door_status, fleet_settings
from fanlight.store import door_settings
from fanlight.store.door_settings import ALL_DOORS
from fanlight.store.doors import Door
from fanlight_web.context import service, store
from fanlight_web.guard import may

# These decide who is named and what is kept of them, which is not a technician's to say.
FOR_ADMINS = (
    EXPRESSIONS,
    "expressions.keep_with_names",
    "keep_hits_days",
    "sync.stale_days",
    "false_name_rate",
    "liveness",
)
CHOICES = {
    "direction": get_args(Direction),
    "expressions.method": get_args(Method),
    "search": ("doubting", "trusting", "exhaustive"),
    "camera.rotation": ("0", "90", "180", "270"),
    **dict.fromkeys(
        ("liveness", EXPRESSIONS, "expressions.keep_with_names", "camera.expose_for_faces"), ("true", "false")
    ),
}
HINTS = {
    "place": "The room or entrance, as the timetable spells it.",
    "direction": "Whether the camera faces those who go in or out.",
    "false_name_rate": "The share of strangers who may be given a name, such as 0.001.",
    "liveness": "Hold a suspected photo or screen for review.",
    "looks_per_second": "From 4 to 120.",
    "smallest_face": "The height in pixels from which a face counts.",
    "change_threshold": "How much of a change wakes the door, from 0.01 to 1.",
    "search": "How the gallery is searched.",
    EXPRESSIONS: "Off wins: for all doors, for this one, or in a settings file.",
    "expressions.method": "How expressions are read.",
    "expressions.flag": "Those that raise a flag, such as: angry, fear.",
    "expressions.flag_confidence": "From 0.6 to 1.",
    "expressions.keep_with_names": "Store each hit’s expression with its name.",
    "keep_hits_days": "The door deletes its hits after this long. The hub keeps its own.",
    "sync.every_seconds": "From 1 to 60.",
    "sync.stale_days": "After this long without the hub, the door names nobody.",
    "led.pin": "The GPIO number of a status light.",
    "camera.rotation": "Degrees clockwise that turn the picture upright.",
    "camera.size": "Pixels, such as [1280, 960].",
    "camera.frame_rate": "From 5 to 60.",
    "camera.longest_exposure_ms": "Longer is less noisy, and blurs a walker.",
    "camera.expose_for_faces": "Steer the exposure by the brightness of faces.",
    "camera.focus_metres": "Where a camera with a focus motor is fixed.",
    "camera.tuning": "A libcamera tuning file on the door.",
    "camera.aspect_ratio": "For a squeezed picture, such as [16, 9].",
}


@dataclass(frozen=True)
class Field:
    """One setting in the form. Its values are text, and empty where there is none."""

    name: str
    hint: str
    choices: tuple[str, ...]
    stored: str
    inherited: str  # what the door is sent if nothing is set here
    may_change: bool


def _may_change(name: str) -> bool:
    return may(Permission.ADMINISTER if name in FOR_ADMINS else Permission.EDIT_DOORS)


def form(door: Door | None, fault: str | None = None) -> str:
    settings = service().settings
    given = door_settings.of(store(), [ALL_DOORS, key := door.name if door else ALL_DOORS])
    inherited = fleet_settings.merged(settings, given[ALL_DOORS] if door else {}, {})
    fields = [
        Field(
            name=name,
            hint=HINTS.get(name, ""),
            choices=CHOICES.get(name, ()),
            stored=as_text(given[key].get(name)),
            inherited=as_text(inherited.get(name)),
            may_change=_may_change(name),
        )
        for name in SETTABLE
        if door or name not in OF_ONE_DOOR
    ]
    listed = door_status.statuses(store(), settings, [door]) if door else door_status.listing(store(), settings)
    in_use = [each for each in listed if not each.revoked]
    return render_template("door_settings.html", door=door, fields=fields, doors=in_use, fault=fault)


def save(door: Door | None) -> ResponseReturnValue:
    """Save only what was changed in the form: someone else may have changed the rest meanwhile."""
    sent = request.form
    edited = [name for name in SETTABLE if name in sent and sent[name].strip() != sent.get(f"shown_{name}")]
    if not all(map(_may_change, edited)):
        abort(403, "Only an admin can change that setting.")
    try:
        values = {name: from_text(name, sent[name]) for name in edited}
        fleet_settings.change(store(), service().settings, door.name if door else None, values)
    except (SettingsError, RecordError) as error:
        return form(door, f"Nothing was saved: {error}."), 400
    flash("Saved. A door takes its settings at its next sync, or from its next stick.")
    return redirect(url_for("fleet.settings", uid=door.uid if door else None), 303)
