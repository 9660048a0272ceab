"""Works out the settings in force from their sources: the defaults, one TOML file, and the command line."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fanlight.core.errors import SettingsError, reason
from fanlight.core.settings import Section, Settings, setting_names

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

FILE = "settings.toml"


def data_folder(given: Path | None = None) -> Path:
    """The folder that was given, or that of FANLIGHT_DATA, or the usual one."""
    return (given or Path(os.environ.get("FANLIGHT_DATA") or "~/.local/share/fanlight")).expanduser()


def load_settings(folder: Path, file: Path | None = None) -> Settings:
    """The settings of a data folder. A `file` takes the place of the one in the folder."""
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


def _explain(problem: "ErrorDetails") -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "unexpected_keyword_argument":
        likely = difflib.get_close_matches(name, setting_names(Settings()), n=1)
        return f"there is no setting {name!r}" + (f" (did you mean {likely[0]!r}?)" if likely else "")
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


def read_settings(path: Path) -> Settings:
    from pydantic import TypeAdapter, ValidationError  # a quarter of the start-up time, so only when there is a file

    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        # By way of JSON, because only from there does strict mode take a list for a tuple.
        return TypeAdapter(Settings).validate_json(json.dumps(written, default=str))
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {reason(error)}") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"The settings file {path} is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The settings file {path} is not valid TOML: {error}") from error
    except ValidationError as error:
        problems = dict.fromkeys(map(_explain, error.errors()))
        raise SettingsError(f"Wrong setting in {path}: {'; '.join(problems)}") from error
