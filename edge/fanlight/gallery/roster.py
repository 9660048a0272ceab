"""Reads a registrar's list of people. What its consent cells mean is for `roster_consent` to say."""

import datetime
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from fanlight.core.columns import PERSON_HEADINGS, checked, read_columns
from fanlight.core.consent_wording import is_refusal
from fanlight.core.dates import read_dates
from fanlight.core.errors import RosterError, SheetError
from fanlight.core.text import items_in, tidy

HEADINGS = PERSON_HEADINGS | {
    # Generous, because an expiry that went unnoticed would name people who must not be named.
    "expires": r"(?!.*(expired|out|withdr|suspend|refus|donot|noconsent))"
    r"(.*expir.*|.*until|end(s|date)?|valid(to|till))",
    "classes": "classes",
    "courses": "courses",
    "class": "class",
    "course": "course",
    "tutor group": "tutorgroups?",
}
CLASS_FIELDS = ("classes", "courses", "class", "course", "tutor group")
# Generous too: a column that is wrongly taken to be about consent costs one question.
ABOUT_CONSENT = re.compile(
    r"con[sc]ent|permi[st]|agree|opt\w*[\W_]*(in|out)|withdr|withh|refus|declin|object(s|ed|ion|or)|revo[kc]|expired"
    r"|authori[sz]|approv|allow|exclu|exempt|do ?n[o'’]t|biometric|gdpr|privacy|recogni|fanlight|\bface\b|facial"
    r"|camera|signed|einwillig|zustimm|einverst|widerspr|samty[ck]|toestemming|consenso|autori[sz]a|zgod|соглас|同意",
    re.IGNORECASE,
)
NOTHING = ("", "-", "never", "none", "n/a")


@dataclass(frozen=True)
class Row:
    """One person as a roster lists them."""

    number: int = field(compare=False)  # in the spreadsheet
    id: str
    name: str | None
    expires: datetime.date | None
    consent: dict[str, str]  # their cell under each heading that touches consent
    classes: tuple[str, ...] = field(default=(), compare=False)  # from all their rows


@dataclass(frozen=True)
class Roster:
    """A roster as it was written, checked for all that needs no database and no question."""

    name: str  # of its file, for messages
    rows: dict[str, Row]  # by id
    consent_headings: list[str]
    has_expiry: bool
    unused_columns: list[str]
    has_classes: bool = False


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Says which file a fault is in."""
    try:
        yield
    except SheetError as error:
        raise RosterError(f"Cannot use the roster {name}: {error}") from error


def read_roster(source: Path | bytes, name: str | None = None) -> Roster:
    """Read a roster from a file, or from the content of an upload with this `name`."""
    name = name or (str(source) if isinstance(source, Path) else "that was uploaded")
    with blaming(name):
        table = read_columns(source, HEADINGS, lambda fields: "id" in fields, "an id column", _touches_consent)
        if not table.rows:
            raise SheetError("it lists nobody")
        expiries = {number: tidy(cells.get("expires", "")) for number, cells in table.rows.items()}
        dates = read_dates({number: text for number, text in expiries.items() if text.lower() not in NOTHING})
        rows: dict[str, Row] = {}
        for number, cells in table.rows.items():
            consent = {heading: tidy(column[number]) for heading, column in table.picked.items()}
            row = Row(number, checked(number, "id", cells["id"]), _name(number, cells), dates.get(number), consent)
            if (earlier := rows.setdefault(row.id, row)) != row:
                raise SheetError(f"rows {earlier.number} and {number} say different things of {row.id}")
            if classes := _classes(number, cells):
                rows[row.id] = replace(earlier, classes=tuple(dict.fromkeys([*earlier.classes, *classes])))
        has_classes = not table.fields.isdisjoint(CLASS_FIELDS)
        return Roster(name, rows, list(table.picked), "expires" in table.fields, table.unused_columns, has_classes)


def _touches_consent(heading: str) -> bool:
    return bool(ABOUT_CONSENT.search(heading)) or (len(heading) > len("No.") and is_refusal(heading))


def _name(number: int, cells: dict[str, str]) -> str | None:
    name = cells.get("name") or f"{cells.get('first name', '')} {cells.get('last name', '')}".strip()
    return checked(number, "name", name) if name else None


def _classes(number: int, cells: dict[str, str]) -> list[str]:
    """The classes in a cell.

    Only under a plural heading does a comma part them: one course may be "Politics, Philosophy and Economics".
    """
    names = (name for each in CLASS_FIELDS for name in items_in(cells.get(each, ""), commas=each.endswith("es")))
    return [checked(number, "class", name) for name in names if name.lower() not in NOTHING]
