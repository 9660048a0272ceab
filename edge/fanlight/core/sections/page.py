"""Where and how the status page is served."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval, MinLen

from fanlight.core.sections.section import Section


@dataclass(frozen=True)
class PageSettings(Section):
    host: Annotated[str, MinLen(1)] = "127.0.0.1"
    port: Annotated[int, Interval(ge=0, le=65535)] | None = None
    names: tuple[str, ...] = ()
    tls: bool = False
    certificate: str | None = None
    key: str | None = None
