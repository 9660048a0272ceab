"""A network camera's address as people write it, made fit for FFmpeg and for messages."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote

from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings

PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
HOST = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>[0-9]{1,5}))?")
PLAIN = "!$&'()*+,;=:"  # these need no escape in a user name or password
MAX_SIGN_IN = 127  # FFmpeg cuts off a longer `user:password`
USE_SETTINGS = "give the user name and password as the settings camera.username and camera.password"


@dataclass(frozen=True)
class Address:
    """Where a stream is. Of all this, only `name` and `hint` belong in a message."""

    url: str = field(repr=False)
    scheme: str
    host: str = field(repr=False)
    port: int = field(repr=False)
    name: str
    hint: str  # to end the message with, if it does not open

    @classmethod
    def parse(cls, text: str, settings: CameraSettings) -> Self:
        scheme, _, rest = text.strip().partition("://")
        if (scheme := scheme.lower()) not in PORTS:
            raise SourceError("Cannot open the source: an address starts with rtsp://, rtsps://, http:// or https://")
        sign_in, place, path = _split(rest)
        if not (found := HOST.fullmatch(place)) or not 0 < (port := int(found["port"] or PORTS[scheme])) < 2**16:
            raise SourceError(f"Cannot make out the stream's host: write {scheme}://HOST:PORT/PATH, and {USE_SETTINGS}")
        # Some cameras take their password in the path. But a later @ may also end a password that has a / in it,
        # and then what looks like the host is part of that password.
        is_unclear = bool(re.search(r"^[^/?#]*[:@].*[/?#].*@", rest))
        sign_in = _escaped(sign_in, settings)
        return cls(
            url=f"{scheme}://{sign_in}{'@' if sign_in else ''}{place}{path}",
            scheme=scheme,
            host=found["host"].strip("[]"),
            port=port,
            name="the stream" if is_unclear else f"the stream {scheme}://{place}",
            hint=f". If a password before the host has #, ? or / in it, {USE_SETTINGS}" if is_unclear else "",
        )


def _split(rest: str) -> tuple[str, str, str]:
    """Split an address into `user:password`, `host:port` and the path.

    The password may hold reserved characters if that leaves no doubt.
    """
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    path = rest.removeprefix(authority)
    sign_in, _, place = authority.rpartition("@")
    is_cut_short = ":" in authority and (path.startswith("#") or not HOST.fullmatch(place))
    if is_cut_short and re.fullmatch("[^@=]*@[^@]*", path):
        sign_in, _, rest = rest.rpartition("@")
        return sign_in, *_split(rest)[1:]
    return sign_in, place, path


def _escaped(written: str, settings: CameraSettings) -> str:
    """The `user:password` as FFmpeg reads it. The settings come first; in the address, %40 already stands for @."""
    user, _, password = quote(written, PLAIN + "%").partition(":")
    user = user if settings.username is None else quote(settings.username, "")
    password = password if settings.password is None else quote(settings.password, PLAIN)
    if len(sign_in := f"{user}:{password}") > MAX_SIGN_IN:
        raise SourceError("The camera's user name and password are too long: give the camera a shorter password")
    return sign_in if user or password else ""
