"""A registrar's list of people: id, name, consent and expiry."""

import re
from dataclasses import dataclass
from pathlib import Path

from fanlight.core.dates import read_dates
from fanlight.core.errors import PhotoError, RosterError, SheetError
from fanlight.core.sheets import Rows, read_table
from fanlight.core.text import fault_in
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.folders import Entry

HEADINGS = {
    "id": r"(student|staff|person|employee)?(id|idnumber)|(student|staff|employee)(number|no)",
    "name": r"(full|student|display)?name",
    "first name": r"(first|given)names?|forenames?",
    "last name": r"(last|family|sur)name",
    # Generous, because a consent or expiry column that went unnoticed would name people who must not be named.
    "consent": r".*consent(?!.*(expir|until)).*|agreed|permission|opt(ed)?in",
    "expires": r".*expir.*|.*until|end(s|date)?|valid(to|till)",
}
REFUSAL = re.compile(
    r"^(no|not|n|none|false|0|nein|non|falsch|faux)\b(?!\.\s*\d)"
    r"|(\bnot|n.t) (given|signed|consent|agree)|opt(ed)?.?out|object(s|ed)\b"
    r"|withdr|withheld|revoked|refused|declined|denied|rejected|disagree|cancell?ed|expired|unsigned",
    re.IGNORECASE,
)
# Under such a heading, "yes" means no.
TURNED_ROUND = re.compile(
    r"opt(ed)?out.*|no[tn]?consent.*|(?=.*consent).*(withdr|withheld|revok|refus|declin|denied).*"
)
UNANSWERED = re.compile(r"^\W*$|^#|^(na|null|tbc|tbd|unknown)$|pending|awaiting", re.IGNORECASE)
NO_EXPIRY = ("", "-", "never", "none", "n/a")
MANGLED_ID = re.compile(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?)", re.IGNORECASE)


@dataclass(frozen=True)
class Roster:
    people: dict[str, NewPerson]  # those who consent
    refusing: set[str]
    unanswered: set[str]
    has_expiry: bool
    unused_columns: list[str]

    def __contains__(self, person: object) -> bool:
        return person in self.people or person in self.refusing or person in self.unanswered

    def identify(self, entry: Entry) -> NewPerson:
        person = entry.person(known=self)
        if person in self.people:
            return self.people[person]
        if person in self:
            raise PhotoError(f"the roster records no consent for {person}")
        short = person.lstrip("0")
        hint = f" (it has {short}: the spreadsheet may have dropped the zeros)" if short in self else ""
        raise PhotoError(f"{person} is not in the roster{hint}")


def _bare(title: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", title.lower())


def _columns(header: list[str]) -> list[tuple[str, int]]:
    titles = [_bare(title) for title in header]
    return [
        (field, at) for at, title in enumerate(titles) for field in HEADINGS if re.fullmatch(HEADINGS[field], title)
    ]


def _rate_header(row: list[str]) -> int:
    fields = dict(_columns(row))
    return len(fields) if "id" in fields else 0


def _records(first: int, header: list[str], rows: Rows) -> dict[int, dict[str, str]]:
    """Each row that lists someone, by its number in the spreadsheet."""
    columns = _columns(header)
    for title in header:
        if TURNED_ROUND.fullmatch(_bare(title)):
            raise RosterError(f"the column {title!r} says who does not consent; replace it with one that says who does")
    for field, at in columns:
        if (other := dict(columns)[field]) != at:
            raise RosterError(f"the columns {header[at]!r} and {header[other]!r} could each be the {field}; rename one")
    records = {}
    for number, row in enumerate(rows, first + 1):
        if any(row[len(header) :]):
            raise RosterError(f"row {number} has more cells than the header; a name with a comma needs quotation marks")
        record = {field: row[at] if at < len(row) else "" for field, at in columns}
        if any(record.values()) and row != header:
            records[number] = record
    return records


def _checked(number: int, field: str, text: str) -> str:
    if fault := fault_in(text):
        raise RosterError(f"row {number}: the {field} {fault}")
    if field == "id" and MANGLED_ID.fullmatch(text):
        raise RosterError(f"row {number}: the spreadsheet has turned an id into {text}; format that column as text")
    return text


def _roster(path: Path, consent: str | None) -> Roster:
    first, (header, *rest) = read_table(path, _rate_header, "an id column")
    records, used = _records(first, header, rest), dict(_columns(header))
    if not records:
        raise RosterError("it lists nobody")
    expiries = {number: record.get("expires", "") for number, record in records.items()}
    dates = read_dates({number: text for number, text in expiries.items() if text.lower() not in NO_EXPIRY})
    unused = [title for at, title in enumerate(header) if title and at not in used.values()]
    roster, rows = Roster({}, set(), set(), "expires" in used, unused), dict[str, int]()
    for number, record in records.items():
        person = _checked(number, "id", record["id"])
        if records[earlier := rows.setdefault(person, number)] != record:
            raise RosterError(f"rows {earlier} and {number} say different things of {person}")
        if (answer := record.get("consent", consent)) is None:
            raise RosterError("it has no consent column; add one, or say with --consent how these people agreed")
        name = record.get("name") or f"{record.get('first name', '')} {record.get('last name', '')}".strip()
        if "consent" in record and UNANSWERED.search(answer):
            roster.unanswered.add(person)
        elif "consent" in record and REFUSAL.search(answer):
            roster.refusing.add(person)
        else:
            roster.people[person] = NewPerson(
                person, answer, name and _checked(number, "name", name), dates.get(number)
            )
    return roster


def read_roster(path: Path, consent: str | None) -> Roster:
    """`consent` stands in for a consent column that the roster lacks."""
    try:
        return _roster(path, consent)
    except SheetError as error:
        raise RosterError(f"Cannot use the roster {path}: {error}") from error
