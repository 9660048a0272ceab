"""What a request can reach."""

from typing import Any

from flask import current_app, g

from fanlight.agent.agent import Agent
from fanlight.store.database import Store
from fanlight.sync.service import Service


def service() -> Service:
    return current_app.extensions["service"]


def agent() -> Agent:
    """The running door. Only the routes that a door has may call this."""
    return current_app.extensions["service"]


def store() -> Store:
    if "store" not in g:
        g.store = service().open()
    return g.store


def close_store(_: Any) -> None:
    if opened := g.pop("store", None):
        opened.close()
