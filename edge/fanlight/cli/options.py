"""The options that commands share."""

import functools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fanlight.core.errors import StoreError

if TYPE_CHECKING:
    from fanlight.core.settings import Settings
    from fanlight.store.database import Store

SOME_REFUSED = 3  # the exit status of a command that finished without some of its inputs
ANY_PATH = click.Path(path_type=Path, readable=False)  # a bad file is refused by itself, not as wrong usage

data_option = click.option(
    "--data",
    type=ANY_PATH,
    metavar="FOLDER",
    help="The data folder. [default: $FANLIGHT_DATA, or ~/.local/share/fanlight]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


def span_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --since and --until. Each comes as a tuple, so that giving one twice can be refused."""
    until = click.option("--until", multiple=True, metavar="WHEN", help="To the end of this day, or up to this time.")
    since = click.option("--since", multiple=True, metavar="WHEN", help="From this day or time: 2027-01-31 [08:30].")
    return since(until(command))


@dataclass(frozen=True)
class Site:
    """The data folder and the settings that a command works on."""

    folder: Path
    settings: "Settings"
    settings_file: Path | None = None  # if one was given

    def open(self) -> "Store":
        """The store, less the hits and faces whose time is over, even if no agent has run since."""
        from fanlight.attendance.upkeep import clear_old_backlog
        from fanlight.gallery import erasure
        from fanlight.store import upkeep
        from fanlight.store.database import Store

        store = Store(self.folder, url=self.settings.hub.database)
        clear_old_backlog(store, self.settings)
        upkeep.expire(store, self.settings.keep_hits_days)
        upkeep.expire_marks(store, self.settings.attendance.keep_marks_days)
        if erasure.delete_withdrawn_faces(store):
            with suppress(StoreError):  # it stays due, and this command may be about something else
                upkeep.scrub_if_due(store)
        return store

    def served_at(self, host: str | None, port: int | None) -> "Site":
        from fanlight.core.settings_sources import overridden

        return replace(self, settings=overridden(self.settings, {"page.host": host or None, "page.port": port}))


def _given_earlier(option: str) -> Path | None:
    """An option's value if it came before the verb, or before a verb's own command."""
    context = click.get_current_context().parent
    while context and not context.params.get(option):
        context = context.parent
    return context.params[option] if context else None


def with_site(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --data and --settings to a command, and hands it the result as its first argument."""

    @data_option
    @click.option(
        "--settings",
        type=ANY_PATH,
        metavar="FILE",
        envvar="FANLIGHT_SETTINGS",
        help="A TOML file. [default: $FANLIGHT_SETTINGS, or settings.toml in the data folder]",
    )
    @functools.wraps(command)
    def with_options(data: Path | None, settings: Path | None, **arguments: Any) -> None:
        from fanlight.core.clock import use_timezone
        from fanlight.core.settings_sources import data_folder, load_settings

        folder = data_folder(data or _given_earlier("data"))
        site = Site(folder, load_settings(folder, file := settings or _given_earlier("settings")), file)
        use_timezone(site.settings.timezone)
        command(site, **arguments)

    return with_options
