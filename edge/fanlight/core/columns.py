"""Finds the columns of a spreadsheet by their headings, and gives its rows by field."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Mapping, Set
from pathlib import Path

from fanlight.core.errors import SheetError
from fanlight.core.sheets import read_table
from fanlight.core.text import fault_in, tidy, tidy_lines

PERSON_HEADINGS = {
    "id": r"(student|staff|person|employee)?(id|idnumber)|(student|staff|employee)(number|no)",
    "name": r"(full|student|display)?name",
    "first name": r"(first|given)names?|forenames?",
    "last name": r"(last|family|sur)name",
}
MANGLED_ID = re.compile(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?)", re.IGNORECASE)


def bare(title: str) -> str:
    """A heading as the patterns see it: in lower case, without spaces, punctuation or a remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", title.lower())


def checked(number: int, field: str, text: str) -> str:
    """An id or a name from row `number`, if it is fit to keep."""
    if fault := fault_in(text := tidy(text)):
        raise SheetError(f"row {number}: the {field} {fault}")
    if field == "id" and MANGLED_ID.fullmatch(text):
        raise SheetError(f"row {number}: the spreadsheet has turned an id into {text}; format that column as text")
    return text


@dataclasses.dataclass(frozen=True)
class Table:
    """The rows that hold anything, by their number in the spreadsheet. A cell keeps its line breaks."""

    fields: set[str]
    rows: dict[int, dict[str, str]]
    unused_columns: list[str]
    picked: dict[str, dict[int, str]] = dataclasses.field(default_factory=dict)  # see `pick`; by heading, then row


def read_columns(
    source: Path | bytes,
    headings: Mapping[str, str],
    is_enough: Callable[[Set[str]], object],
    needs: str,
    pick: Callable[[str], bool] = lambda title: False,
) -> Table:
    """Read a spreadsheet's rows by field.

    `headings` has a pattern for each field. The header is a row whose fields pass `is_enough`, as `needs` says.
    `pick` chooses among the other columns by their whole heading, for a field that may have several.
    """

    def columns(row: list[str]) -> list[tuple[str, int]]:
        titles = enumerate(map(bare, row))
        return [(field, at) for at, title in titles for field in headings if re.fullmatch(headings[field], title)]

    def rate(row: list[str]) -> int:
        fields = dict(columns(row)).keys()
        return len(fields) if is_enough(fields) else 0

    first, (header, *rest) = read_table(source, rate, needs, tidy_lines)
    used = dict(found := columns([tidy(title) for title in header]))
    for field, at in found:
        if (other := used[field]) != at:
            raise SheetError(f"the columns {header[at]!r} and {header[other]!r} could each be the {field}; rename one")
    others = {at: tidy(title) for at, title in enumerate(header) if title and at not in used.values()}
    chosen = {at: title for at, title in others.items() if pick(title)}
    if twice := [title for title, count in Counter(chosen.values()).items() if count > 1]:
        raise SheetError(f"two columns are headed {twice[0]!r}; rename one")
    rows, picked = {}, {title: dict[int, str]() for title in chosen.values()}
    for number, row in enumerate(rest, first + 1):
        if any(row[len(header) :]):
            raise SheetError(f"row {number} has more cells than the header; a cell with a comma needs quotation marks")
        row = row + [""] * (len(header) - len(row))
        if any(row[at] for at in (*used.values(), *chosen)) and row != header:
            rows[number] = {field: row[at] for field, at in used.items()}
            for at, title in chosen.items():
                picked[title][number] = row[at]
    return Table(set(used), rows, [title for at, title in others.items() if at not in chosen], picked)
