"""Standard output holds results; standard error holds remarks and progress."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any, TypeVar

import click

Item = TypeVar("Item")


def printable(text: str) -> str:
    """Users' text cannot break a line or steer the terminal."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def say(text: str) -> None:
    click.echo(printable(text))


def remark(text: str) -> None:
    print(printable(text), file=sys.stderr)  # through sys.stderr, which a progress bar takes over


def emit(line: dict[str, Any]) -> None:
    click.echo(json.dumps(line))


def with_progress(items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, total, console=Console(stderr=True, markup=False, highlight=False), transient=True)
