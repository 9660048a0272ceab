"""Health, in plain words."""

from typing import NamedTuple


class Check(NamedTuple):
    """One line of a door's or a hub's health. It holds no person's name."""

    name: str
    ok: bool
    text: str
