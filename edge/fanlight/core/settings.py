"""The settings, read from one optional TOML file. docs/settings.md describes each."""

import dataclasses
import difflib
import json
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Interval, Len, MinLen, Predicate

from fanlight.core.errors import SettingsError, reason
from fanlight.core.sections.device import CameraSettings, LedSettings
from fanlight.core.sections.expressions import ExpressionSettings
from fanlight.core.sections.page import PageSettings
from fanlight.core.sections.section import Section
from fanlight.core.sections.sync import HubSettings, MqttSettings, SyncSettings, WebhookSettings

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


def encloses_an_area(corners: tuple[tuple[float, ...], ...]) -> bool:
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    return abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in edges)) > 1e-6


Corner = Annotated[tuple[Annotated[float, Interval(ge=0, le=1)], ...], Len(2, 2)]
Polygon = Annotated[tuple[Corner, ...], MinLen(3), Predicate(encloses_an_area)]


@dataclasses.dataclass(frozen=True)
class Settings(Section):
    source: Annotated[str, MinLen(1)] | None = None
    folder_frame_rate: Annotated[float, Interval(gt=0, le=1000)] = 30
    looks_per_second: Annotated[float, Interval(ge=4, le=120)] = 8
    smallest_face: Annotated[int, Interval(ge=20, le=1000)] | None = None
    change_threshold: Annotated[float, Interval(ge=0.01, le=1)] = 0.1
    zone: Polygon | None = None
    ignore: tuple[Polygon, ...] = ()

    matcher: Literal["default", "classic", "classic-projected"] = "default"
    search: Literal["doubting", "trusting", "exhaustive"] = "doubting"
    false_name_rate: Annotated[float, Interval(ge=1e-6, le=0.05)] = 0.001

    keep_hits_days: Annotated[int, Interval(ge=1, le=3650)] | None = None

    expressions: ExpressionSettings = ExpressionSettings()
    page: PageSettings = PageSettings()
    camera: CameraSettings = CameraSettings()
    led: LedSettings = LedSettings()
    sync: SyncSettings = SyncSettings()
    hub: HubSettings = HubSettings()
    mqtt: MqttSettings = MqttSettings()
    webhook: WebhookSettings = WebhookSettings()

    @property
    def listeners(self) -> list[str]:
        """The other systems that hear of hits."""
        return [name for name, address in (("mqtt", self.mqtt.host), ("webhook", self.webhook.url)) if address]


def setting_names(table: Section) -> list[str]:
    """As `table.name` for those within a table."""
    names = []
    for name, value in vars(table).items():
        names += [f"{name}.{inner}" for inner in setting_names(value)] if isinstance(value, Section) else [name]
    return names


def _explain(problem: "ErrorDetails") -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "unexpected_keyword_argument":
        likely = difflib.get_close_matches(name, setting_names(Settings()), n=1)
        return f"there is no setting {name!r}" + (f" (did you mean {likely[0]!r}?)" if likely else "")
    if isinstance(table := getattr(Settings, name, None), Section):
        return f"{name} is a table: write [{name}], and under it any of {', '.join(setting_names(table))}"
    if name in ("zone", "ignore"):
        shape = "three or more [x, y] corners from 0 to 1, in order round an area"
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
