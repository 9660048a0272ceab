import csv
import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from browsers import press, sign_in
from college import HEADER, MEMBERS, College, StillClock, moment
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.labels import REPORTS
from fanlight.core.settings import Settings
from fanlight.store import audit
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import words

SETTINGS = Settings(place="Room 1", timezone="Europe/London")
AWKWARD = "=<b>Art & Design</b>/1"


@pytest.fixture
def site(staffed):
    """A door in Room 1 at 09:10 on Monday 1 March. Ann came on time to Maths."""
    agent = Agent(staffed, SETTINGS, StillClock(0))
    agent.clock.time = moment("03-01 07:00")
    with serve(agent, 0) as served, Store(staffed, agent.clock) as store:
        college = College(store, SETTINGS).with_classes()
        college.walk("ann", "03-01 08:58")
        yield type("Site", (), {"url": served.url, "college": college.at("03-01 09:10")})


def test_a_teacher_takes_a_register_on_a_phone(page, site):
    sign_in(page, site.url)
    press(page, "Registers", "link")
    page.get_by_role("link", name=re.compile("Maths")).tap()
    ann, bo, cy, di = (
        page.locator(".seat", has_text=name) for name in ("Person ann", "Person bo", "Person cy", "Di Refuser")
    )
    expect(ann).to_contain_text("Present · seen at 08:58")
    expect(ann.locator("img")).to_have_js_property("naturalWidth", 112)
    site.college.walk("bo", "03-01 09:11")
    expect(bo).to_contain_text("Late · seen at 09:11")
    press(page, "Mark the rest absent (1)")
    expect(cy).to_contain_text("Absent · marked by admin")
    expect(di).to_contain_text("Unmarked · no face on record")
    di.get_by_role("button", name="Present").tap()
    expect(di.get_by_role("button", name="Present")).to_have_attribute("aria-pressed", "true")
    cy.get_by_role("button", name="Undo").tap()
    expect(cy).to_contain_text("Unmarked")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert min(button.bounding_box()["height"] for button in di.get_by_role("button").all()) >= 44
    page.context.set_offline(True)
    cy.get_by_role("button", name="Excused").tap()
    expect(page.get_by_role("alert")).to_contain_text("The mark for Person cy was not saved")
    assert site.college.marks("Maths") == {"ann": "present", "bo": "late", "di": "present"}


def test_a_timetable_is_previewed_and_then_imported_in_the_browser(page, site):
    sign_in(page, site.url)
    press(page, "Registers", "link")
    press(page, "Classes", "link")
    page.get_by_text("Import a timetable").click()
    form = page.locator("details", has_text="Import a timetable")
    content = f"{HEADER}Art,Studio,2027-03-02,09:00,10:00,,\nLatin,Room 1,2027-03-02,09:00,10:00,,".encode()
    form.locator("[type=file]").set_input_files({"name": "t.csv", "mimeType": "text/csv", "buffer": content})
    form.get_by_role("button", name="Preview").click()
    expect(form).to_contain_text(
        re.compile("Nothing has changed.*1 added.*Unknown classes.*Latin.*Unknown places.*Studio")
    )
    assert site.college.store.db.count("lessons") == 10
    form.get_by_role("button", name="Import").click()
    expect(page.get_by_role("link", name=re.compile("Art"))).to_contain_text("Lessons: 6")


def test_a_register_is_read_and_marked_through_the_api(site, admin, visit):
    found = admin.get("/api/v1/register", params={"class": "MATHS", "at": "2027-03-01T10:30+01:00"}).json()
    assert (found["start"], found["unmarked"]) == ("2027-03-01T09:00:00+00:00", 3)
    assert found["members"][1] == {"person": "ann", "name": "Person ann", "mark": "present", "why": "seen at 08:58"}
    assert visit("viewer").submit("/api/v1/register?class=Maths", person="di", mark="late").status_code == 403
    assert admin.submit("/api/v1/register?class=Maths", person="di", mark="gone").status_code == 400
    admin.submit("/api/v1/register?class=Maths", person="di", mark="late")
    assert admin.submit("/api/v1/register?class=Maths", rest="true", mark="absent").json()["unmarked"] == 0
    assert audit.entries(site.college.store, "di")[-1].actor == "admin on the page"
    first = admin.get("/api/v1/lessons", params={"person": "cy", "since": "2027-03-01", "limit": 3}).json()
    rest = admin.get("/api/v1/lessons", params={"person": "cy", "since": "2027-03-01", "after": first["after"]}).json()
    assert [each["start"][8:10] for each in first["lessons"] + rest["lessons"]] == ["01", "08", "15", "22", "29"]
    assert rest["lessons"][-1]["start"].endswith("09:00:00+01:00")
    assert [each["person"] for each in admin.get("/api/v1/onsite").json()["people"]] == ["ann"]
    assert "does not replace one" in admin.get("/onsite").text


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_is_the_same_on_the_page_in_the_api_and_in_files(site, admin, kind):
    college = site.college
    college.members(MEMBERS.replace("Maths", AWKWARD))
    college.timetable(f"{HEADER}{AWKWARD},Room 1,2027-03-01,09:00,10:00,,")
    college.mark(AWKWARD, None, "bo", "absent")
    college.at("03-05 12:00")
    asked = {"class": AWKWARD} | ({"person": "bo"} if kind == "student" else {})
    rows = admin.get(f"/api/v1/reports/{kind}", params=asked).json()["rows"]
    header, *lines = csv.reader(io.StringIO(admin.get(f"/reports/{kind}", params=asked | {"export": "csv"}).text[1:]))
    sheet = openpyxl.load_workbook(io.BytesIO(admin.get(f"/api/v1/reports/{kind}.xlsx", params=asked).content)).active
    assert header == list(rows[0]) == [cell.value for cell in sheet[1]]
    assert len(lines) == len(rows) == sheet.max_row - 1
    assert (
        [line[0].removeprefix("'") for line in lines]
        == [row[header[0]] for row in rows]
        == [c.value for c in sheet["A"][1:]]
    )
    shown = admin.get(f"/reports/{kind}", params=asked).text
    assert (shown.count("<tr>"), "<b>Art" in shown, "<rect" in shown) == (len(rows) + 1, False, kind != "marks")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("hits?door=Room 101", "no door 'Room 101'"),
        ("counts?door=Room 101", "no door 'Room 101'"),
        ("hits?group=staf", "no group 'staf'"),
        ("hits?room=1", "no filter 'room'"),
        ("counts?person=ann", "no filter 'person'"),
        ("people?name=ann", "no filter 'name'"),
        ("hits?since=2027-03-01&since=2027-03-02", "only once"),
        ("hits?since=yesterday", "as a date"),
        ("hits?held=yes", "true or false"),
        ("hits?limit=all", "whole number"),
        ("register?class=Math", "did you mean 'Maths'"),
        ("register?class=Maths&at=2027-03-01T15:00", "that day it has 09:00-10:00"),
        ("reports/below?door=1", "no filter 'door'"),
        ("reports/class.csv", "which one class"),
    ],
)
def test_an_unknown_filter_or_value_is_an_error(admin, address, cause):
    answer = admin.get(f"/api/v1/{address}")
    assert (answer.status_code, cause in answer.json()["error"]) == (400, True), answer.text


def test_hits_are_filtered_by_time_and_by_several_people(site, admin):
    for person, when in (("bo", "09:30"), ("cy", "09:40")):
        record(site.college.store, person, moment(f"03-01 {when}"))

    def found(query):
        return [hit["person"] for hit in admin.get(f"/api/v1/hits?{query}").json()["hits"]]

    assert found("person=ann&person=cy") == ["cy", "ann"]
    assert found("since=2027-03-01T09:00&until=2027-03-01 09:35") == ["bo"]
    assert found("group=EVERYONE&until=2027-03-01") == ["cy", "bo", "ann"]
    shown = words(admin.get("/hits?since=2027-03-01&since_time=09:35&until=&until_time=&person="))
    assert ("Person cy" in shown, "Person bo" in shown, 'value="09:35"' in shown) == (True, False, True)
    counted = admin.get("/api/v1/counts?since=2027-03-01T09:00&until=2027-03-01T10:00").json()["passages"]
    assert [each["named"] for each in counted] == [2]
