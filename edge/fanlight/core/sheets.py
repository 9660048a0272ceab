"""Reads CSV and xlsx files, as spreadsheets save them, into rows of text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from fanlight.core.errors import SheetError, reason
from fanlight.core.text import tidy

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_COLUMNS = 200
HEADER_WITHIN = 50  # rows
Rows = list[list[str]]


def content_of(source: Path | bytes) -> bytes:
    """The bytes of a file that a user brings, unless it is too large."""
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise SheetError(f"it cannot be read: {reason(error)}") from error
    if len(source) > MAX_BYTES:
        raise SheetError(f"it is larger than {MAX_BYTES // 10**6} MB")
    return source


def text_of(content: bytes) -> str:
    # Left to rank them, the library takes a short file's ✓ for three Windows letters. Valid UTF-8 is never an accident.
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8"], threshold=1).best()
    text = text or charset_normalizer.from_bytes(content, cp_isolation=["utf_16", "cp1252"]).best()
    if text is None:
        raise SheetError("it is not text that can be read; save it as UTF-8")
    return str(text)


def read_table(
    source: Path | bytes, rate_header: Callable[[list[str]], int], needs: str, clean: Callable[[str], str] = tidy
) -> tuple[int, Rows]:
    """The row number of the header, and the rows from it on. The header is the row that rates highest, above 0.

    `needs` ends the message for a file without one: "it has no header row with ...". Each cell goes through `clean`.
    """
    content = content_of(source)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError("it is an old .xls file or has a password; save it as .xlsx or CSV")

    def rate(rows: Iterable[list[str]]) -> int:
        return max((rate_header(list(map(tidy, row))) for row in islice(rows, HEADER_WITHIN)), default=0)

    rows = _workbook(content, rate) if content.startswith(b"PK\x03\x04") else _csv(content, rate)
    if not (best := rate(rows)):
        raise SheetError(f"it has no header row with {needs}")
    first = next(number for number, row in enumerate(rows) if rate([row]) == best)
    return first + 1, [list(map(clean, row)) for row in rows[first:]]


def _csv(content: bytes, rate: Callable[[Iterable[list[str]]], int]) -> Rows:
    text = text_of(content)

    def reader(delimiter: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)

    try:
        delimiter = max(",;\t|", key=lambda delimiter: rate(reader(delimiter, strict=False)))
        return list(reader(delimiter, strict=True))
    except csv.Error as error:
        raise SheetError(f"it is not valid CSV; look for a stray quotation mark ({error})") from error


def _workbook(content: bytes, rate: Callable[[Iterable[list[str]]], int]) -> Rows:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
            raise SheetError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {sheet.title: _sheet(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, OSError, SyntaxError) as error:
        raise SheetError("it is damaged, or not an .xlsx workbook; save it as .xlsx or CSV") from error
    tables = [title for title, rows in sheets.items() if rate(rows)]
    if len(tables) > 1:
        raise SheetError(f"more than one sheet could be meant ({', '.join(tables)}); save the right one by itself")
    return sheets[tables[0]] if tables else []


def _sheet(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    return [[_shown(cell) for cell in row[:MAX_COLUMNS]] for row in sheet.iter_rows()]


def _shown(cell: Any) -> str:
    """A cell as the person saw it: 7123 in the format 000000 is 007123."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("minutes")
    if isinstance(value, datetime.timedelta):  # a time in the format [h]:mm
        return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return "" if value is None else str(value)
