"""Reads who is in which class: from a list of class and student, or from a OneRoster CSV export."""

import io
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Set
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from fanlight.attendance import cells
from fanlight.core import sheets
from fanlight.core.columns import PERSON_HEADINGS, Table, checked, read_columns
from fanlight.core.errors import SheetError
from fanlight.core.text import items_in, name_key, tidy

HEADINGS = PERSON_HEADINGS | {
    "student": r"student|pupil|learner|person",
    "class": r"class(name)?",
    "class code": r"class(code|id)",
    "classes": r"classes",
    "group": r"(tutor|teaching)?groups?",
    "course": r"(course|module)(s|name)?",
    "course code": r"(course|module)code",
    "teacher": r"(teacher|tutor|lecturer|instructor)s?(email|account)?",
    "first day": r"from|joined|(start|begin)(date)?",
    "last day": r"to|until|left|end(date)?",
}
CLASS_FIELDS = (
    "class",
    "classes",
    "class code",
    "group",
    "course",
    "course code",
)  # the first that the list has names the class
ONE_ROSTER = {  # the columns that each file needs, and the others that are used
    "classes.csv": ("sourcedid title", "status classcode"),
    "users.csv": ("sourcedid", "status identifier username email givenname familyname"),
    "enrollments.csv": ("classsourcedid usersourcedid role", "status begindate enddate"),
}


@dataclass(frozen=True)
class ListedStudent:
    """A student as a list gives them: the ids that they may be on record by, best first, and their days in a class."""

    ids: tuple[str, ...]
    name: str = ""
    first: date | None = None
    last: date | None = None


@dataclass
class ListedClass:
    """What a list says of one class. A timetable may call it by its name or by its code."""

    name: str = ""
    code: str = ""
    students: list[ListedStudent] = field(default_factory=list)
    teachers: set[str] = field(default_factory=set)


def _dates(table: Table, *fields: str) -> dict[str, date]:
    texts = ((number, row.get(name, "")) for number, row in table.rows.items() for name in fields)
    return cells.dates_in((number, text) for number, text in texts if not cells.is_blank(text))


def _name(number: int, *parts: str) -> str:
    return checked(number, "name", name) if (name := tidy(" ".join(parts))) else ""


def _plain_list(content: bytes) -> list[ListedClass]:
    def is_header(fields: Set[str]) -> bool:
        return bool(fields & {*CLASS_FIELDS} and fields & {"id", "student"})

    table = read_columns(content, HEADINGS, is_header, "a class and a student id column")
    class_field = next(name for name in CLASS_FIELDS if name in table.fields)
    dates, classes = _dates(table, "first day", "last day"), defaultdict[str, ListedClass](ListedClass)
    for number, cell in table.rows.items():
        row = defaultdict(str, cell)
        person, name = (row["id"], row["name"] or row["student"]) if "id" in cell else (row["student"], row["name"])
        name = _name(number, name) or _name(number, row["first name"], row["last name"])
        days = dates.get(row["first day"]), dates.get(row["last day"])
        if days[0] and days[1] and days[1] < days[0]:
            raise SheetError(f"row {number}: the last day is before the first")
        teachers = [] if cells.is_blank(row["teacher"]) else items_in(row["teacher"], commas="@" in row["teacher"])
        for title in items_in(row[class_field], commas=class_field == "classes") or [""]:
            listed = classes[name_key(title := checked(number, "class", title))]
            listed.name = listed.name or title
            if code := row[f"{class_field} code"]:
                listed.code = checked(number, "code", code)
            listed.teachers.update(checked(number, "teacher", teacher) for teacher in teachers)
            if person or name or not teachers:  # a row may give only the teacher
                listed.students.append(ListedStudent((checked(number, "id", person),), name, *days))
    codes = Counter(name_key(each.code) for each in classes.values())
    return [
        replace(each, code=each.code * (codes[name_key(each.code)] == 1), students=list(dict.fromkeys(each.students)))
        for each in classes.values()
    ]


def _one_roster_table(read: Callable[[str], bytes], file: str) -> Table:
    """The records of a file that are in force, with every used column present."""
    needed, others = (names.split() for names in ONE_ROSTER[file])
    try:
        headings = {name: name for name in needed + others}
        table = read_columns(read(file), headings, lambda fields: fields >= {*needed}, ", ".join(needed))
    except SheetError as error:
        raise SheetError(f"{file}: {error}") from error
    rows = {number: dict.fromkeys(others, "") | row for number, row in table.rows.items()}
    kept = {number: row for number, row in rows.items() if row["status"].lower() not in ("tobedeleted", "inactive")}
    return Table(table.fields, kept, [])


def _refuse_deltas(manifest: bytes) -> None:
    table = read_columns(manifest, {"name": "propertyname", "value": "value"}, lambda found: len(found) == 2, "a value")
    for row in table.rows.values():
        if f"{row['name'].removeprefix('file.')}.csv" in ONE_ROSTER and row["value"].lower() == "delta":
            raise SheetError("it holds only changes (a delta export); ask for a bulk export")


def _one_roster(files: Container[str], read: Callable[[str], bytes]) -> list[ListedClass]:
    if missing := [file for file in ONE_ROSTER if file not in files]:
        raise SheetError(f"it is not a OneRoster export: it has no {' or '.join(missing)}")
    if "manifest.csv" in files:
        _refuse_deltas(read("manifest.csv"))
    titles, users, enrolments = (_one_roster_table(read, file) for file in ONE_ROSTER)
    uses = Counter(name_key(row["title"]) for row in titles.rows.values())
    codes = Counter(name_key(row["classcode"]) for row in titles.rows.values())
    classes = {}
    for number, row in titles.rows.items():
        code = row["classcode"] if row["classcode"] and codes[name_key(row["classcode"])] == 1 else row["sourcedid"]
        name = row["title"] if uses[name_key(row["title"])] == 1 else f"{row['title']} ({code})"
        classes[row["sourcedid"]] = ListedClass(checked(number, "class", name), checked(number, "class code", code))
    people = {row["sourcedid"]: (number, row) for number, row in users.rows.items()}
    dates = _dates(enrolments, "begindate", "enddate")
    for row in enrolments.rows.values():
        if (listed := classes.get(row["classsourcedid"])) and row["usersourcedid"] in people:
            number, user = people[row["usersourcedid"]]
            if row["role"].lower() == "teacher":
                listed.teachers.update(
                    checked(number, "teacher", user[key]) for key in ("username", "email") if user[key]
                )
            elif row["role"].lower() == "student":
                ids = (checked(number, "id", user[key]) for key in ("identifier", "sourcedid", "username") if user[key])
                name = _name(number, user["givenname"], user["familyname"])
                first, end = dates.get(row["begindate"]), dates.get(row["enddate"])
                last = end - timedelta(days=1) if end else None  # OneRoster's end is exclusive
                listed.students.append(ListedStudent(tuple(ids), name, first, last))
    return list(classes.values())


def _zipped(content: bytes) -> list[ListedClass]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {member.filename.rpartition("/")[2].lower(): member for member in archive.infolist()}
        if "[content_types].xml" in members:  # a workbook is a zip too
            return _plain_list(content)

        def read(file: str) -> bytes:
            with archive.open(members[file]) as opened:
                return opened.read(sheets.MAX_BYTES + 1)

        return _one_roster(members, read)
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise SheetError("it is a damaged zip, or has a password") from error


def read_class_list(source: Path | bytes, name: str) -> list[ListedClass]:
    """The classes in a spreadsheet, or in a OneRoster export: a zip, a folder or any file of that folder."""
    try:
        if isinstance(source, Path) and source.name in ONE_ROSTER and (source.parent / "enrollments.csv").exists():
            source = source.parent
        if isinstance(source, Path) and source.is_dir():
            files = {file.name.lower(): file for file in source.glob("*")}
            classes = _one_roster(files, lambda file: sheets.content_of(files[file]))
        else:
            content = sheets.content_of(source)
            classes = _zipped(content) if content.startswith(b"PK\x03\x04") else _plain_list(content)
        if not classes:
            raise SheetError("it lists no class")
    except SheetError as error:
        raise SheetError(f"Cannot use the class list {name}: {error}") from error
    return classes
