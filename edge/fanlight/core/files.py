"""Files that users ask for. They hold names or faces, so only their owner may read them."""

import csv
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fanlight.core.errors import FanlightError, reason

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FanlightError(f"Cannot write {path}: {reason(error)}") from error


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Never overwrites, and leaves no half-written file behind."""
    with writing_to(path), open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            yield file
        except BaseException:
            path.unlink()
            raise


def write_csv(file: IO[str], header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Text is always quoted, and an apostrophe goes before any that a spreadsheet would run as a formula."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _as_text(text: str) -> str:
    # Also after a semicolon: where that is the separator, a spreadsheet starts a new cell there, quotes or not.
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in text.split(";"))
