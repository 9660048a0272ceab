"""Turns what a user asks into a report, and a report's rows into JSON, CSV or xlsx."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import IO, Any

from fanlight.attendance.report_query import Query, Report, Row
from fanlight.attendance.reports import KINDS
from fanlight.core.clock import iso_time, local_time, read_span
from fanlight.core.errors import RecordError
from fanlight.core.files import csv_parts
from fanlight.core.workbooks import write_workbook
from fanlight.store import classes
from fanlight.store.database import Store
from fanlight.store.people import Person

MAX_DAYS = 3650


def _number(text: str, name: str, low: int, high: int) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = low - 1
    if not low <= number <= high or (name == "days" and number % 1):
        raise RecordError(f"Give {name} as a {'whole ' * (name == 'days')}number from {low} to {high}")
    return number


def read_query(
    store: Store,
    kind: str,
    given: Mapping[str, Sequence[str]],
    find_person: Callable[[str], Person],
    among: Collection[int] | None = None,
) -> Query:
    """A report's query, from the values given for each filter.

    An unknown filter or value is an error. It keeps to `among`.
    """
    given = {name: values for name, values in given.items() if values}
    for name, values in given.items():
        if name not in (*KINDS[kind].filters, "after"):
            raise RecordError(f"This report has no filter {name[:50]!r}; it takes {', '.join(KINDS[kind].filters)}")
        if len(values) > 1 and name != "class":
            raise RecordError(f"Give {name} only once")
    text = {name: values[0] for name, values in given.items()}
    since, before = read_span(text.get("since"), text.get("until"))
    return Query(
        since=None if since is None else local_time(since),
        before=None if before is None else local_time(before),
        classes={classes.require(store, name, among).id for name in given["class"]} if "class" in given else among,
        person=find_person(text["person"]).uid if "person" in text else None,
        percent=_number(text["percent"], "percent", 0, 100) if "percent" in text else Query.percent,
        days=int(_number(text["days"], "days", 1, MAX_DAYS)) if "days" in text else Query.days,
        after=text.get("after", ""),
    )


def as_json(row: Row) -> dict[str, Any]:
    return {name: iso_time(cell.timestamp()) if isinstance(cell, datetime) else cell for name, cell in row.items()}


def as_text(row: Row) -> dict[str, Any]:
    """A report's row, with times as people and spreadsheets read them."""
    return {name: cell.isoformat(" ", "minutes") if isinstance(cell, datetime) else cell for name, cell in row.items()}


def rows_of(report: Report) -> Iterator[Row]:
    return (row for _, row in report.rows)


def as_csv(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    return csv_parts(list(columns), (as_text(row).values() for row in rows), for_excel=True)


def write_xlsx(file: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> None:
    write_workbook(file, columns, (row.values() for row in rows))
