"""Every setting, with its default and its limits. docs/settings.md describes each."""

import ipaddress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Annotated, Literal

from annotated_types import Interval, Len, MinLen, Predicate

from fanlight.core.clock import is_timezone
from fanlight.core.labels import Direction, Expression, Method
from fanlight.core.text import fault_in, tidy


class Section:
    """A table of the settings file. An unknown name or a value of the wrong type is an error."""

    __pydantic_config__ = {"extra": "forbid", "strict": True}


@dataclass(frozen=True)
class ExpressionSettings(Section):
    """Whether expressions are read, which raise a flag, and what is kept of them."""

    enabled: bool = True
    method: Method = "default"
    flag: tuple[Expression, ...] = ("angry", "fear", "sad")
    flag_confidence: Annotated[float, Interval(ge=0.6, le=1)] = 0.7
    keep_with_names: bool = False


@dataclass(frozen=True)
class AttendanceSettings(Section):
    """How the camera marks registers, and what becomes of the marks."""

    early_minutes: Annotated[float, Interval(ge=0, le=240)] = 15
    late_minutes: Annotated[float, Interval(ge=0, le=240)] = 5
    keep_marks_days: Annotated[int, Interval(ge=1, le=3650)] | None = None
    events: bool = False


def is_site_url(url: str) -> bool:
    from fanlight.core.addresses import is_safe_url  # which imports this module

    return is_safe_url(url) and not any(mark in url for mark in "?#@")


def is_network(text: str) -> bool:
    """Whether it is an IP address, or a network of them."""
    try:
        return ipaddress.ip_network(text).prefixlen > 0
    except ValueError:
        return False


@dataclass(frozen=True)
class PageSettings(Section):
    """Where and how the status page is served."""

    host: Annotated[str, MinLen(1)] = "127.0.0.1"
    port: Annotated[int, Interval(ge=0, le=65535)] | None = None
    names: tuple[str, ...] = ()
    tls: bool = False
    certificate: str | None = None
    key: str | None = None
    url: Annotated[str, Predicate(is_site_url)] | None = None
    proxies: tuple[Annotated[str, Predicate(is_network)], ...] = ()


@dataclass(frozen=True)
class RoleGroups(Section):
    """The campus's groups that have each role."""

    admin: tuple[str, ...] = ()
    viewer: tuple[str, ...] = ()
    registrar: tuple[str, ...] = ()
    teacher: tuple[str, ...] = ()
    marshal: tuple[str, ...] = ()
    technician: tuple[str, ...] = ()


@dataclass(frozen=True)
class OidcSettings(Section):
    """Campus sign-in, by OpenID Connect."""

    issuer: Annotated[str, Predicate(is_site_url)] | None = None
    client_id: Annotated[str, MinLen(1)] | None = None
    client_secret: Annotated[str, MinLen(1)] | None = field(default=None, repr=False)
    scopes: tuple[str, ...] = ("profile", "email")
    name_claim: Annotated[str, MinLen(1)] = "preferred_username"
    groups_claim: Annotated[str, MinLen(1)] = "groups"
    ca: Annotated[str, MinLen(1)] | None = None
    roles: RoleGroups = RoleGroups()

    def __post_init__(self) -> None:
        given = bool(self.issuer), bool(self.client_id), self.roles != RoleGroups()
        if any(given) and not all(given):
            raise ValueError("give oidc.issuer, oidc.client_id and a group in oidc.roles")


def is_a_shape(sides: tuple[float, ...]) -> bool:
    return max(sides) <= 4 * min(sides)


Side = Annotated[int, Interval(ge=240, le=4096)]
AspectRatio = Annotated[tuple[Annotated[float, Interval(gt=0)], ...], Len(2, 2), Predicate(is_a_shape)]


@dataclass(frozen=True)
class CameraSettings(Section):
    """How the camera is set up."""

    rotation: Literal[0, 90, 180, 270] = 0
    size: tuple[Side, Side] = (1280, 960)
    frame_rate: Annotated[float, Interval(ge=5, le=60)] = 20
    longest_exposure_ms: Annotated[float, Interval(ge=1, le=200)] = 10
    expose_for_faces: bool = True
    focus_metres: Annotated[float, Interval(ge=0.1, le=100)] = 2
    tuning: Annotated[str, MinLen(1)] | None = None
    aspect_ratio: AspectRatio | None = None
    username: Annotated[str, MinLen(1)] | None = None
    password: str | None = field(default=None, repr=False)
    certificate: Annotated[str, MinLen(1)] | None = None
    decode_every_frame: bool = False


@dataclass(frozen=True)
class LedSettings(Section):
    """The status light."""

    pin: Annotated[int, Interval(ge=2, le=27)] | None = None


@dataclass(frozen=True)
class SyncSettings(Section):
    """A door's link to its hub."""

    every_seconds: Annotated[float, Interval(ge=0.1, le=3600)] = 10
    stale_days: Annotated[float, Interval(gt=0, le=3650)] = 14


def is_postgres_url(text: str) -> bool:
    return text.startswith(("postgresql://", "postgres://"))


@dataclass(frozen=True)
class HubSettings(Section):
    """The hub itself."""

    silent_minutes: Annotated[float, Interval(gt=0, le=100_000)] = 10
    database: Annotated[str, Predicate(is_postgres_url)] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class MqttSettings(Section):
    """The broker that hears of events."""

    host: Annotated[str, MinLen(1)] | None = None
    port: Annotated[int, Interval(ge=1, le=65535)] | None = None
    tls: bool | None = None
    ca: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    name: Annotated[str, MinLen(1)] | None = None


@dataclass(frozen=True)
class WebhookSettings(Section):
    """The URL that hears of events."""

    url: Annotated[str, MinLen(1)] | None = None
    secret: Annotated[str, MinLen(16)] | None = field(default=None, repr=False)
    ca: Annotated[str, MinLen(1)] | None = None


def is_name(text: str) -> bool:
    return not fault_in(tidy(text)) and ";" not in text


def _turn(a: tuple[float, ...], b: tuple[float, ...], c: tuple[float, ...]) -> float:
    """Twice the triangle's area, with a sign that says on which side of the line from a to b c lies."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def encloses_an_area(corners: tuple[tuple[float, ...], ...]) -> bool:
    """Whether the corners go once round an area, with no side crossing another."""
    sides = list(zip(corners, corners[1:] + corners[:1], strict=True))
    return abs(sum(_turn((0, 0), a, b) for a, b in sides)) > 1e-6 and not any(
        max(_turn(a, b, c) * _turn(a, b, d), _turn(c, d, a) * _turn(c, d, b)) < -1e-12
        for (a, b), (c, d) in combinations(sides, 2)
    )


def has_length(ends: tuple[tuple[float, ...], ...]) -> bool:
    return ends[0] != ends[-1]


Corner = Annotated[tuple[Annotated[float, Interval(ge=0, le=1)], ...], Len(2, 2)]
Polygon = Annotated[tuple[Corner, ...], MinLen(3), Predicate(encloses_an_area)]
Line = Annotated[tuple[Corner, ...], Len(2, 2), Predicate(has_length)]


@dataclass(frozen=True)
class Settings(Section):
    """All the settings of a door or a hub."""

    source: Annotated[str, MinLen(1)] | None = None
    folder_frame_rate: Annotated[float, Interval(gt=0, le=1000)] = 30
    looks_per_second: Annotated[float, Interval(ge=4, le=120)] = 8
    smallest_face: Annotated[int, Interval(ge=20, le=1000)] | None = None
    change_threshold: Annotated[float, Interval(ge=0.01, le=1)] = 0.1
    zone: Polygon | None = None
    ignore: tuple[Polygon, ...] = ()
    entry_line: Line | None = None
    liveness: bool = True

    matcher: Literal["default", "classic", "classic-projected"] = "default"
    search: Literal["doubting", "trusting", "exhaustive"] = "doubting"
    false_name_rate: Annotated[float, Interval(ge=1e-6, le=0.05)] = 0.001

    keep_hits_days: Annotated[int, Interval(ge=1, le=3650)] | None = None

    timezone: Annotated[str, Predicate(is_timezone)] | None = None
    place: Annotated[str, Predicate(is_name)] | None = None
    direction: Direction = "in"

    attendance: AttendanceSettings = AttendanceSettings()
    expressions: ExpressionSettings = ExpressionSettings()
    page: PageSettings = PageSettings()
    oidc: OidcSettings = OidcSettings()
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
    """The name of every setting, as `table.name` for those within a table."""
    names = []
    for name, value in vars(table).items():
        names += [f"{name}.{inner}" for inner in setting_names(value)] if isinstance(value, Section) else [name]
    return names
