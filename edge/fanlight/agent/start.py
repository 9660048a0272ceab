"""Starts a door, whatever state its database is in."""

import logging
from pathlib import Path

from fanlight.agent.agent import Agent
from fanlight.core.errors import DamagedError, SettingsError, StoreError
from fanlight.core.settings import Settings
from fanlight.store import damage, upkeep
from fanlight.store.database import Store
from fanlight.store.salvage import salvaging

log = logging.getLogger("fanlight")


def start(folder: Path, settings: Settings) -> Agent:
    if settings.hub.database:
        raise SettingsError("hub.database is only for a hub: a door keeps its data in its own folder")
    if not (folder / damage.MARK).exists():
        try:
            return Agent(folder, settings)
        except Exception as error:  # damage can show as almost any error
            if not isinstance(error, DamagedError) and not damage.is_damaged(folder):
                raise
            log.warning("%s", error)
    _begin_anew(folder)
    return Agent(folder, settings)


def _begin_anew(folder: Path) -> None:
    upkeep.release_reserve(folder)
    with damage.replacing(folder) as (new, aside), Store(new) as store, salvaging(folder, store) as old:
        try:
            old.everything()
        except StoreError as error:  # a door with less is better than none
            log.warning("Not everything could be carried over: %s", error)
    log.warning("The database is damaged. It is set aside in %s, and a new one holds what could be read.", aside)
    if old.harmed:
        log.warning("Rows were lost from: %s", ", ".join(sorted(old.harmed)))
