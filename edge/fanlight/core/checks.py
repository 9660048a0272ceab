"""Health, in plain words."""

from typing import NamedTuple


class Check(NamedTuple):
    """One line of it. It holds no person's name."""

    name: str
    ok: bool
    text: str
