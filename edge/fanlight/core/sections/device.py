"""The camera and the status light."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval, MinLen

from fanlight.core.sections.section import Section

Side = Annotated[int, Interval(ge=240, le=4096)]


@dataclass(frozen=True)
class CameraSettings(Section):
    rotation: Literal[0, 90, 180, 270] = 0
    size: tuple[Side, Side] = (1280, 960)
    frame_rate: Annotated[float, Interval(ge=5, le=60)] = 20
    longest_exposure_ms: Annotated[float, Interval(ge=1, le=200)] = 10
    expose_for_faces: bool = True
    focus_metres: Annotated[float, Interval(ge=0.1, le=100)] = 2
    tuning: Annotated[str, MinLen(1)] | None = None


@dataclass(frozen=True)
class LedSettings(Section):
    pin: Annotated[int, Interval(ge=2, le=27)] | None = None
