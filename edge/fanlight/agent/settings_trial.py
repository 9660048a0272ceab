"""Tries the settings that a hub has sent, and goes back to the last that worked if the door cannot run with them."""

import json
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fanlight.core.errors import FanlightError, StoreError
from fanlight.core.files import replace_file
from fanlight.core.hub_settings import EXPRESSIONS, FROM_HUB, OF_ONE_DOOR, as_text, tag_of, value_of
from fanlight.core.settings_sources import own_settings, read_hub_settings, read_values, with_hub_settings
from fanlight.store import state
from fanlight.store.database import Store
from fanlight.store.workers import Worker

if TYPE_CHECKING:
    from fanlight.agent.agent import Agent

FILE = "hub-settings-tried.json"
TRIAL_SECONDS = 30
MAX_STARTS = 3  # that end within the trial, with no word of why
ALWAYS_TAKEN = (EXPRESSIONS, "keep_hits_days", "timezone", *OF_ONE_DOOR)  # they cannot be why a door fails

log = logging.getLogger("fanlight")


@dataclass(frozen=True)
class Tried:
    """What a door remembers of its trials. It is a file, since it is needed before the database is opened."""

    good: dict[str, Any] = field(default_factory=dict)
    trying: str = ""  # the tag of the settings on trial
    starts: int = 0


class SettingsTrial:
    """Says which settings a door is to start with, and when it must start again.

    `set_aside` is what the last start left in the attribute of that name. Without it, failed settings are tried anew.
    """

    def __init__(self, folder: Path, settings_file: Path | None = None, set_aside: str = "") -> None:
        self._folder, self._file, self._sent = folder, settings_file, read_hub_settings(folder)
        self._tag, self._tried = tag_of(self._sent), Tried(**read_values(folder / FILE))
        self._doubtful = _differences(self._sent, self._tried.good)
        self.wants_restart, self.set_aside, self._is_recorded = False, "", False
        starts = self._tried.starts if self._tried.trying == self._tag else 0
        failure = set_aside.removeprefix(self._tag) if set_aside.startswith(self._tag) else ""
        if starts >= MAX_STARTS:
            failure = f"the door stopped {MAX_STARTS} times soon after starting"
        earlier = {name: self._tried.good.get(name) for name in self._doubtful} if failure else {}
        self.settings, self._refused = with_hub_settings(own_settings(folder, settings_file), self._sent | earlier)
        if earlier:
            self._refused.append(f"{', '.join(earlier)}: {failure}")
        self._is_on_trial = bool(self._doubtful) and not failure
        if self._is_on_trial:
            self._save(replace(self._tried, trying=self._tag, starts=starts + 1))

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Surround the door's start and run. A failure that the settings on trial may have caused leads to another."""
        try:
            yield
        except (StoreError, BrokenPipeError):
            raise
        except Exception as error:
            if not self._is_on_trial:
                raise
            self._fail(str(error) if isinstance(error, FanlightError) else f"the door failed ({type(error).__name__})")
        finally:
            if self._is_on_trial:  # it did not crash, so this start does not count
                self._save(Tried(self._tried.good))

    def _fail(self, why: str) -> None:
        log.warning("The hub's new settings are set aside: %s", why)
        self.set_aside, self.wants_restart = self._tag + why[:200], True

    def watch(self, agent: "Agent", is_live: bool) -> None:
        """Record what the agent runs with, and have it stop when the hub's settings change. A recording runs on."""
        began = time.monotonic()

        def look(store: Store) -> None:
            if not self._is_recorded:
                self._record(store)
            if is_live and tag_of(read_hub_settings(self._folder)) != self._tag:
                own_settings(self._folder, self._file)  # a fault in that file would stop the next start
                log.warning("The hub's settings have changed, so the door starts again")
                self.wants_restart = True
            elif self._is_on_trial and time.monotonic() - began > TRIAL_SECONDS:
                self._judge(agent.frame_stats.stuck())
            if self.wants_restart:
                agent.stop.set()

        agent.workers.insert(0, Worker("Settings", look, 0.5))

    def _judge(self, stuck: str | None) -> None:
        if stuck and any(name.startswith("camera.") for name in self._doubtful):
            self._fail(stuck)
        else:
            self._is_on_trial = False
            self._save(Tried(self._sent))

    def _record(self, store: Store) -> None:
        """Store the settings in force.

        The database remembers how long hits are kept, so it must be told when the hub no longer says.
        """
        with store.writing():
            before, keeps = state.RUNNING_SETTINGS.get(store), self.settings.keep_hits_days
            if not keeps and before and "keep_hits_days" in before.from_hub:
                state.KEEP_DAYS.clear(store)
            running = replace(self.settings, keep_hits_days=keeps or state.KEEP_DAYS.get(store))
            values = {name: as_text(value_of(running, name)) for name in FROM_HUB}
            state.RUNNING_SETTINGS.set(store, state.RunningSettings(self._tag, values, list(self._sent), self._refused))
        self._is_recorded = True

    def _save(self, tried: Tried) -> None:
        with suppress(FanlightError):  # a full card must not keep the door from starting
            replace_file(self._folder / FILE, json.dumps(asdict(tried)).encode())


def _differences(sent: Mapping[str, Any], good: Mapping[str, Any]) -> list[str]:
    """The settings that could be to blame if the door failed."""
    return [name for name in FROM_HUB if name not in ALWAYS_TAKEN and sent.get(name) != good.get(name)]
