"""Reads a column of dates without guessing which number is the day."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from fanlight.core.errors import SheetError

PLAIN = ("%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %d %y")
ORDERS = (("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"), ("%y %m %d",))
TIME_OF_DAY = r"[ T]\d{1,2}:\d\d.*"
WEEKDAY_OR_ORDINAL = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b"


@lru_cache(maxsize=4096)
def _parse(text: str, formats: tuple[str, ...]) -> date | None:
    bare = re.sub(WEEKDAY_OR_ORDINAL, "", re.sub(TIME_OF_DAY, "", text).lower())
    spaced = " ".join(re.split(r"[-/.,\s]+", re.sub(r"^(20\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", bare))).strip()
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(spaced, form).date()
    return None


def read_dates(cells: dict[int, str], row_of: Callable[[int], int] = int) -> dict[int, date]:
    """Dates by row number. One such as 30/06/2031 settles the order of day and month for the whole column.

    Where a row has several dates, number the cells in any other way, and `row_of` gives the row for a message.
    """
    dates = {row: plain for row, text in cells.items() if (plain := _parse(text, PLAIN))}
    unsettled = {row: text for row, text in cells.items() if row not in dates}
    orders = list(ORDERS)
    for row, text in unsettled.items():
        if not (orders := [order for order in orders if _parse(text, order)]):
            mixed = any(_parse(text, order) for order in ORDERS)
            fault = "has its day and month in another order than earlier rows" if mixed else "is not a date"
            raise SheetError(f"row {row_of(row)}: {text!r} {fault}; write it as YYYY-MM-DD")
    for row, text in unsettled.items():
        meanings = sorted({meaning for order in orders if (meaning := _parse(text, order))})
        if len(meanings) > 1:
            choices = " or ".join(map(str, meanings))
            raise SheetError(f"row {row_of(row)}: {text!r} could be {choices}; write it as YYYY-MM-DD")
        dates[row] = meanings[0]
    return dates
