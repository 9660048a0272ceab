"""The `fanlight` command. Commands import what they need as they run, so that each starts quickly."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import click

from fanlight.cli.options import data_option
from fanlight.cli.output import printable
from fanlight.core.errors import FanlightError

MODULES = {  # by command
    "demo": "door",
    "run": "door",
    "enroll": "enroll",
    "wordings": "wordings",
    "search": "search",
    "expression": "expression",
    "people": "people",
    "hits": "hits",
    "classes": "classes",
    "timetable": "timetable",
    "register": "registers",
    "mark": "registers",
    "report": "registers",
    "onsite": "registers",
    "accounts": "accounts",
    "harvest": "harvest",
    "gallery": "gallery",
    "train": "train",
    "evaluate": "evaluate",
    "hub": "hub",
    "backup": "backup",
    "restore": "backup",
    "doctor": "doctor",
}


class _Commands(click.Group):
    """The top-level group of commands, which turns Fanlight's errors into one line and exit status 1."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except FanlightError as error:
            raise click.ClickException(printable("; ".join(filter(None, (str(error), error.hint))))) from error


class _OnDemand(Mapping[str, click.Command]):
    """The commands by name. Each one's module is imported only when it is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        return getattr(import_module(f"{__name__}.{MODULES[name]}"), name)

    def __iter__(self) -> Iterator[str]:
        return iter(MODULES)

    def __len__(self) -> int:
        return len(MODULES)


@click.group(cls=_Commands, commands=_OnDemand())
@click.version_option(package_name="fanlight")
@data_option
def main(data: object) -> None:
    """Names consenting people at a doorway."""
    # The arrays are small: pools of threads would only burn CPU time waiting. These are read on import.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    atexit.register(gc.freeze)  # at the end there is no need to look for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the locale cannot spell must not end a listing
        sys.stdout.reconfigure(errors="backslashreplace")
