"""Which settings a hub may give a door, and how their values are typed and shown.

None of them says where a door's camera, page or hub is, or where it sends names: so no value can cut a door off from
the hub that would mend it.
"""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from functools import reduce
from typing import Any

from fanlight.core.settings import Settings, setting_names

EXPRESSIONS = "expressions.enabled"
OF_ONE_DOOR = ("place", "direction")
SETTABLE = (
    *OF_ONE_DOOR,
    *("false_name_rate", "liveness", "looks_per_second", "smallest_face", "change_threshold", "search"),
    *(name for name in setting_names(Settings()) if name.startswith("expressions.")),
    *("keep_hits_days", "sync.every_seconds", "sync.stale_days", "led.pin"),
    *("camera.rotation", "camera.size", "camera.frame_rate", "camera.longest_exposure_ms"),
    *("camera.expose_for_faces", "camera.focus_metres", "camera.tuning", "camera.aspect_ratio"),
)
FROM_HUB = (*SETTABLE, "timezone")  # which is the hub's own
LIMITS = {"sync.every_seconds": (1, 60), "sync.stale_days": (1, 3650)}  # a door must soon hear of a correction


def value_of(settings: Settings, name: str) -> Any:
    return reduce(getattr, name.split("."), settings)


def from_text(name: str, text: str) -> Any:
    """What a user typed: a value as in the settings file, though words need no quotes. Nothing stands for unset."""
    if not (text := text.strip()):
        return None
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except ValueError:
        return [word.strip() for word in text.strip("[]").split(",")] if name == "expressions.flag" else text
    return text if name == "place" and not isinstance(value, str) else value


def as_text(value: Any) -> str:
    """A value as `from_text` reads it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def tag_of(values: Mapping[str, Any]) -> str:
    """A short mark by which a door tells its hub which of the hub's settings it started with."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
