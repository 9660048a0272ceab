"""The options that commands share."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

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


@dataclass(frozen=True)
class Site:
    folder: Path
    settings: "Settings"

    def open(self) -> "Store":
        """The store, less the hits that have expired, even if no agent has run since."""
        from fanlight.store import upkeep
        from fanlight.store.database import Store

        store = Store(self.folder)
        upkeep.expire(store, self.settings.keep_hits_days)
        return store

    def served_at(self, host: str | None, port: int | None) -> "Site":
        page = self.settings.page
        page = replace(page, host=host or page.host, port=page.port if port is None else port)
        return replace(self, settings=replace(self.settings, page=page))


def _given_earlier(option: str) -> Path | None:
    """An option may come before the verb, or before a verb's own command."""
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
        from fanlight.core.settings import Settings, read_settings

        data, settings = data or _given_earlier("data"), settings or _given_earlier("settings")
        folder = (data or Path(os.environ.get("FANLIGHT_DATA") or "~/.local/share/fanlight")).expanduser()
        if settings is None and os.path.lexists(folder / "settings.toml"):
            settings = folder / "settings.toml"
        command(Site(folder, read_settings(settings) if settings else Settings()), **arguments)

    return with_options
