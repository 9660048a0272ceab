"""The menu at the top of each page."""

from typing import NamedTuple

from fanlight.agent.agent import Agent
from fanlight.core.roles import Permission
from fanlight.sync import link
from fanlight_web.context import service
from fanlight_web.guard import may, may_open


class Item(NamedTuple):
    """One page in the menu."""

    endpoint: str
    label: str
    is_wanted: bool = True


def menu() -> list[Item]:
    """The pages that this machine has, and that are open to whoever is signed in. The first is their home."""
    keeps_registers = not link.has_hub(service().folder)
    items = [
        Item("overview.page", "Now" if isinstance(service(), Agent) else "Fleet", may(Permission.SEE_DOORS)),
        Item("registers.page", "Registers", keeps_registers),
        Item("onsite.page", "On site"),
        Item("hits.page", "Hits"),
        Item("people.page", "People"),
        Item("classes.page", "Classes", keeps_registers and not may_open("registers.page")),
        Item("setup.page", "Set-up"),
        Item("fleet.page", "Doors"),
        Item("accounts.page", "Account"),
    ]
    return [item for item in items if item.is_wanted and may_open(item.endpoint)]
