"""Works out the settings in force from their sources: the defaults, one TOML file, a hub, and the command line."""

import difflib
import json
import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fanlight.core.errors import SettingsError, reason
from fanlight.core.hub_settings import EXPRESSIONS, FROM_HUB, LIMITS, value_of
from fanlight.core.settings import Section, Settings, setting_names

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

FILE = "settings.toml"
HUB_FILE = "hub-settings.json"  # what a door was last sent. It is needed before the database is opened.


def data_folder(given: Path | None = None) -> Path:
    """The folder that was given, or that of FANLIGHT_DATA, or the usual one."""
    return (given or Path(os.environ.get("FANLIGHT_DATA") or "~/.local/share/fanlight")).expanduser()


def load_settings(folder: Path, file: Path | None = None) -> Settings:
    """The settings of a data folder, with its hub's laid over them."""
    return with_hub_settings(own_settings(folder, file), read_hub_settings(folder))[0]


def own_settings(folder: Path, file: Path | None = None) -> Settings:
    """The settings in the settings file alone. A `file` takes the place of the one in the folder."""
    if file is None and os.path.lexists(folder / FILE):
        file = folder / FILE
    return read_settings(file) if file else Settings()


def overridden(table: Any, values: Mapping[str, Any]) -> Any:
    """Lay a later source over the settings. Names are as in `setting_names`, and None changes nothing."""
    for name, value in values.items():
        outer, _, inner = name.partition(".")
        if value is not None:
            table = replace(table, **{outer: overridden(getattr(table, outer), {inner: value}) if inner else value})
    return table


def read_values(path: Path) -> dict[str, Any]:
    """Read a JSON file that Fanlight keeps for itself. One that is missing or damaged counts as empty."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def read_hub_settings(folder: Path) -> dict[str, Any]:
    return read_values(folder / HUB_FILE)


def with_hub_settings(own: Settings, sent: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings with a hub's laid over them, and why any of those is left out. A bad one stops no other."""
    values, refused = {}, []
    for name, value in sent.items():
        try:
            values[name] = None if value is None else checked_value(name, value)
        except SettingsError as error:
            refused.append(str(error))
    if not own.expressions.enabled:  # off wins, wherever it is said
        values.pop(EXPRESSIONS, None)
    return overridden(own, values), refused


def checked_value(name: str, value: Any, allowed: Collection[str] = FROM_HUB) -> Any:
    """The value in the type that `Settings` holds, if a hub may give it."""
    if name not in setting_names(Settings()):
        raise SettingsError(_no_such(name))
    if name not in allowed:
        where = "the hub's own" if name == "timezone" else "each door's"
        raise SettingsError(f"{name} cannot be set here, but only in {where} settings file")
    table, _, inner = name.partition(".")
    checked = value_of(_parse({table: {inner: value} if inner else value}), name)
    if name in LIMITS and not LIMITS[name][0] <= checked <= LIMITS[name][1]:
        raise SettingsError(f"{name}: from the hub, give a number from {LIMITS[name][0]} to {LIMITS[name][1]}")
    return checked


def _no_such(name: str) -> str:
    likely = difflib.get_close_matches(name, setting_names(Settings()), n=1)
    return f"there is no setting {name!r}" + (f" (did you mean {likely[0]!r}?)" if likely else "")


def _explain(problem: "ErrorDetails") -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "unexpected_keyword_argument":
        return _no_such(name)
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if name in ("page.url", "oidc.issuer"):
        return f"{name}: give an HTTPS address, such as https://example.edu/path"
    if name == "page.proxies":
        return 'page.proxies: give IP addresses or networks, such as ["10.1.2.3", "10.1.3.0/24"]'
    if isinstance(table := getattr(Settings, name, None), Section):
        return f"{name} is a table: write [{name}], and under it any of {', '.join(setting_names(table))}"
    if name == "timezone":
        return "timezone: give a name that `timedatectl list-timezones` lists, such as Europe/London"
    if name == "place":
        return "place: give a name of up to 200 characters, without a semicolon"
    if name == "hub.database":
        return "hub.database: give a URL that begins with postgresql://"
    if name in ("zone", "ignore"):
        shape = "three or more [x, y] corners from 0 to 1, in order round an area, with no sides crossing"
        return f"zone: give {shape}" if name == "zone" else f"ignore: give a list of areas, each {shape}"
    return f"{name}: {problem['msg'].lower()}"


@cache
def _adapter() -> "TypeAdapter[Settings]":
    from pydantic import TypeAdapter  # a quarter of the start-up time, so only when something is set

    return TypeAdapter(Settings)


def _parse(written: Mapping[str, Any]) -> Settings:
    from pydantic import ValidationError

    try:  # by way of JSON, because only from there does strict mode take a list for a tuple
        return _adapter().validate_json(json.dumps(written, default=str))
    except ValidationError as error:
        raise SettingsError("; ".join(dict.fromkeys(map(_explain, error.errors())))) from error


def read_settings(path: Path) -> Settings:
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {reason(error)}") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"The settings file {path} is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The settings file {path} is not valid TOML: {error}") from error
    except SettingsError as error:
        raise SettingsError(f"Wrong setting in {path}: {error}") from error
