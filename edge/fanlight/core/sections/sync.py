"""The link to a hub, the hub itself, and other systems."""

from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Interval, MinLen

from fanlight.core.sections.section import Section


@dataclass(frozen=True)
class SyncSettings(Section):
    every_seconds: Annotated[float, Interval(ge=0.1, le=3600)] = 10
    stale_days: Annotated[float, Interval(gt=0, le=3650)] = 14


@dataclass(frozen=True)
class HubSettings(Section):
    silent_minutes: Annotated[float, Interval(gt=0, le=100_000)] = 10


@dataclass(frozen=True)
class MqttSettings(Section):
    host: Annotated[str, MinLen(1)] | None = None
    port: Annotated[int, Interval(ge=1, le=65535)] | None = None
    tls: bool | None = None
    ca: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    name: Annotated[str, MinLen(1)] | None = None


@dataclass(frozen=True)
class WebhookSettings(Section):
    url: Annotated[str, MinLen(1)] | None = None
    secret: Annotated[str, MinLen(16)] | None = field(default=None, repr=False)
