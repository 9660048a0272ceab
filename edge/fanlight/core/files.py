"""Files that users ask for. They hold names or faces, so only their owner may read them."""

import codecs
import csv
import fcntl
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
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
    """Open a new file to write. It never overwrites, and leaves no half-written file behind."""
    with writing_to(path), open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())  # it may be on a stick that is about to be pulled out
        except BaseException:
            path.unlink()
            raise


def replace_file(path: Path, content: bytes) -> None:
    """Write a file atomically: after a power cut it holds the old content or the new, whole."""
    with writing_to(path), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with new_file(partial := Path(scratch) / path.name) as file:
            file.write(content)
        partial.replace(path)


@contextmanager
def locked(path: Path, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    with path.open("ab") as lock:
        fcntl.flock(lock, how)
        yield


def csv_parts(header: list[str], rows: Iterable[Iterable[object]], for_excel: bool = False) -> Iterator[bytes]:
    """Rows as CSV. Text is always quoted, and an apostrophe goes before any that could run as a formula."""
    yield codecs.BOM_UTF8 if for_excel else b""  # without the mark, Excel would garble accents
    lines = ([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in chain([header], rows))
    while batch := list(islice(lines, 1000)):
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(batch)
        yield text.getvalue().encode()


def _as_text(text: str) -> str:
    if text[:1].isalnum() and ";" not in text:
        return text
    # Also after a semicolon: where that is the separator, a spreadsheet starts a new cell there, quotes or not.
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in text.split(";"))
