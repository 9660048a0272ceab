"""Standard output holds results; standard error holds remarks and progress."""

import json
import re
import sys
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, TypeVar

import click

Item = TypeVar("Item")


def printable(text: str) -> str:
    """Users' text in a form that cannot break a line or steer the terminal."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def say(text: str) -> None:
    click.echo(printable(text))


def remark(text: str) -> None:
    print(printable(text), file=sys.stderr)  # through sys.stderr, which a progress bar takes over


def emit(line: dict[str, Any]) -> None:
    click.echo(json.dumps(line))


def show_table(rows: Iterable[dict[str, Any]], as_json: bool, empty: str) -> None:
    """Print rows as a table. Column widths are set by the first rows, so that a long listing starts at once."""
    if as_json:
        sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)
        return
    rows = iter(rows)
    if not (first := list(islice(rows, 1000))):
        remark(empty)
        return
    widths = {column: max(len(column), *(len(_cell(row[column])) for row in first)) for column in first[0]}
    for row in chain([{column: column.upper() for column in widths}], first, rows):
        print(printable("  ".join(_cell(row[column]).ljust(width) for column, width in widths.items()).rstrip()))


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "-"
    return "-" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)


def with_progress(items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, markup=False, highlight=False)
    with Progress(console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description=label)


def done(line: dict[str, Any], sentence: str, as_json: bool) -> None:
    if as_json:
        emit(line)
    else:
        say(sentence)
