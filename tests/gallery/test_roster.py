import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanlight.core import sheets
from fanlight.core.dates import read_dates
from fanlight.core.errors import RosterError, SheetError
from fanlight.gallery.roster import read_roster

JUNE_30 = datetime.date(2031, 6, 30)
PEOPLE = [("0042", "Zoë Müller", JUNE_30, ["form A"]), ("B/7", "=Roe, Sam", None, ["form A"])]
PLAIN = 'id,name,consent,expires\n0042,Zoë Müller,form A,2031-06-30\nB/7,"=Roe, Sam",form A,\n'


def read(content):
    rows = read_roster(content if isinstance(content, bytes) else content.encode()).rows
    return [(row.id, row.name, row.expires, list(row.consent.values())) for row in rows.values()]


def workbook(*sheets_of_rows):
    book = openpyxl.Workbook()
    for rows in sheets_of_rows:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            if cell.data_type == "f":
                cell.data_type = "s"
            if cell.value == 42:
                cell.number_format = "0000"
    book.save(content := io.BytesIO())
    return content.getvalue()


SHEET = [
    ["Intake"],
    [],
    ["ID", "Name", "Consent", "Expires"],
    [42, "Zoë Müller", "form A", JUNE_30],
    ["B/7", "=Roe, Sam", "form A"],
]
SEMICOLONS = " ID ;Name;Consent;Expires\n0042 ;Zoë Müller;form A;30.06.2031\n;;;\nB/7;=Roe, Sam;form A;"
FORMS = {
    "plain": PLAIN,
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "Windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "Unicode text": SEMICOLONS.replace(";", "\t").replace("30.06.2031", "30 Jun 2031").encode("utf-16"),
    "title, semicolons, gaps": "Intake;;;\n;;;\n" + SEMICOLONS,
    "other headings": "Expiry date,Year,Student ID,Full name,Consent form\n"
    '6/30/2031 0:00,1,0042,Zoe\u0308 Müller,form A\nnever,2,B/7,"=Roe, Sam",form A',
    "repeated": PLAIN * 2,
    "xlsx": workbook([["notes"]], SHEET),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_way_of_saving_gives_the_same_people(content):
    assert read(content) == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("name,year\nSam,1", "no header row with an id"),
        ("id,name\n", "lists nobody"),
        ("id,name,consent\n1,张三,是\n2,李四,否\n".encode("gbk"), "save it as UTF-8"),
        ("id,consent,expires\n1,yes,01/02/2031", "row 2: '01/02/2031' could be 2031-01-02 or 2031-02-01"),
        ("id,consent,expires\n1,yes,13/01/2031\n2,yes,01/13/2031", "row 3.*another order"),
        ("id,consent,expires\n1,yes,48029", "row 2.*not a date"),
        ("id,consent,expires\n1,yes,2031-02-30", "row 2.*not a date"),
        ("id,consent\n1,yes\n1,no", "rows 2 and 3 say different things of 1"),
        ("id,consent\n,yes", "row 2: the id is empty"),
        ("id,consent\n1.23457E+11,yes", "format that column as text"),
        ("id,name,consent\n1,Roe, Sam,yes", "row 2 has more cells"),
        ('id,name,consent\n1,"Sam,yes\n2,Kim,yes', "stray quotation mark"),
        ("id,consent,consent\n1,no,yes", "two columns are headed 'consent'"),
        (workbook(SHEET, SHEET), "more than one sheet"),
        (workbook(SHEET)[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old .xls"),
        (bytes(sheets.MAX_BYTES + 1), "larger than 20 MB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_wrong_or_ambiguous_gets_a_message(content, cause):
    with pytest.raises(RosterError, match=cause):
        read(content)


def test_split_names_are_joined():
    assert read("id,Surname,First name\n1,Roe,Sam") == [("1", "Sam Roe", None, [])]


@given(st.lists(st.dates(datetime.date(2020, 1, 1), datetime.date(2060, 1, 1)), min_size=1, max_size=4), st.data())
def test_dates_are_read_rightly_or_not_at_all(dates, data):
    form = data.draw(
        st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y-%m-%d", "%B %d, %Y", "%d-%b-%y"])
    )
    cells = {row: date.strftime(form) for row, date in enumerate(dates)}
    try:
        assert list(read_dates(cells).values()) == dates
    except SheetError as error:
        assert "could be" in str(error)  # noqa: PT017
        assert "%y" in form or all(date.day <= 12 for date in dates)


@given(st.text("aZé김 ,;|\"'=", min_size=1).filter(str.strip), st.sampled_from(",;\t"))
def test_any_name_survives_any_separator(tmp_path_factory, name, delimiter):
    path = tmp_path_factory.mktemp("roster") / "roster.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "name"), ("007", name)])
    assert read_roster(path).rows["007"].name == " ".join(name.split())


def test_a_workbook_keeps_times_of_day():
    times = [datetime.time(9), datetime.datetime(2031, 6, 30, 9, 5), datetime.timedelta(hours=9.5), JUNE_30]
    _, rows = sheets.read_table(workbook([["when"], times]), lambda row: "when" in row, "a when column")
    assert rows[1] == ["09:00", "2031-06-30 09:05", "09:30", "2031-06-30"]
