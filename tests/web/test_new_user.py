"""The pages in a phone's browser, tried as a new user would."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browsers import press, sign_in
from college import College, StillClock, moment
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import uploading
from fanlight.gallery.importing import Intake
from fanlight.gallery.roster import read_roster
from fanlight.hub import invitations
from fanlight.hub.hub import Hub
from fanlight.store import classes, doors, faces, hit_search, people
from fanlight.store.database import Store
from fanlight_web.app import create_app
from fanlight_web.server import serve
from support import another_photo, save

LONG_DOOR = "The north-east entrance of the Sir Isambard building, by the bicycle sheds"
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff Featherstonehaugh"


@pytest.fixture
def store(staffed):
    with Store(staffed) as store:
        yield store


@pytest.fixture
def hub(page, store):
    """A hub with its workers, on whose page the admin is signed in. Gives its address."""
    with serve(service := Hub(store.folder, Settings()), 0) as site, service.working():
        sign_in(page, site.url)
        yield site.url


def test_a_roster_and_a_folder_are_imported(page, hub, store, tmp_path):
    for name, role in {"s1.jpg": "grey", "s2/front.jpg": "olive", "s9.jpg": "teal"}.items():
        save(tmp_path / "photos" / name, id_photo(role))
    for number in range(100):  # so that the folder goes in two pieces
        (tmp_path / "photos" / f"a{number}.jpg").touch()
    (roster := tmp_path / "autumn.csv").write_text("name\nGrey Coat\n")
    press(page, "People", "link")
    press(page, "Import", "link")
    page.get_by_label("Or a folder of photos").set_input_files(tmp_path / "photos")
    page.get_by_label("Roster", exact=False).first.set_input_files(roster)
    press(page, "Send and preview")
    expect(page.get_by_role("alert")).to_contain_text("no header row with an id column")
    (roster := tmp_path / "mended.csv").write_text("id,name,consent\ns1,Grey,Form 12\ns2,Olive,yes\ns3,Teal,yes\n")
    page.get_by_label("Roster", exact=False).first.set_input_files(roster)
    press(page, "Send and preview")
    page.get_by_label("Yes: they agree").check()
    press(page, "Go on")
    expect(page.get_by_text("Gaining consent, with their photos: 2")).to_be_visible()
    assert not people.find(store, "s1")
    assert faults_of(page) == []
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Photos added: 2. Already in the gallery: 0. Refused: 101.")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download refusals and missing photos", "link")
    lines = download.value.path().read_text().splitlines()[101:]
    assert faults_of(page) == []
    assert lines == ['"refused","","","photos/s9.jpg","s9 is not in the roster"', '"missing","s3","Teal","",""']


def test_a_fault_keeps_the_photo_and_the_tick_and_save_takes_a_chosen_photo(page, hub, store, tmp_path):
    page.goto(f"{hub}people/new")
    page.get_by_label("Name", exact=True).fill("blue")
    page.get_by_label("Photos").set_input_files(save(tmp_path / "a.jpg", id_photo("grey")))
    page.get_by_label("Record of consent").fill("form 12")
    page.get_by_label("freely agreed").check()
    press(page, "Enrol")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.get_by_label("Name", exact=True).fill("Grey")
    page.get_by_role("button", name="Enrol").dblclick()
    expect(page.get_by_role("status")).to_have_text("Photo added.")

    page.get_by_label("Photos").set_input_files(save(tmp_path / "b.jpg", another_photo("grey")))
    page.get_by_label("Name", exact=True).fill("Grey Coat")
    page.get_by_label("New record of consent").fill("form 13")
    press(page, "Record new consent")
    expect(page.get_by_role("status")).to_have_text("Their consent is recorded.")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Grey Coat")).to_be_visible()
    assert len(faces.of(store, ["Grey Coat"])) == 2

    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    press(page, "Remove")
    expect(page.get_by_text("The photo is erased.")).to_be_visible()
    press(page, "Erase this person")
    expect(page.get_by_role("status")).to_contain_text("They are erased")
    assert [question.count("Grey Coat") for question in asked] == [1, 1]


def test_a_correction_keeps_its_place_and_the_export_takes_what_is_typed(page, hub, store):
    for person in ["blue"] * 8 + ["green"]:
        record(store, person)
    press(page, "Hits", "link")
    (button := page.get_by_role("button", name="Not this person").nth(5)).scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    button.dblclick()
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert 500 < top == page.evaluate("scrollY")
    assert len(list(hit_search.find(store, hit_search.HitFilter()))) == 8
    page.get_by_label("Person").fill("green")
    with page.expect_download() as download:
        press(page, "Export CSV")
    assert [line.split(",")[1] for line in download.value.path().read_text().splitlines()[1:]] == ['"green"']


def test_saving_the_zone_keeps_a_line_that_is_being_drawn(page, site):
    sign_in(page, site.url)
    press(page, "Set-up", "link")
    press(page, "Draw a line")
    press(page, "Save the zone")
    expect(page.get_by_text("The zone is saved")).to_be_visible()
    expect(page.get_by_role("button", name="End 1 of the line")).to_be_visible()


def every_page(service, store):
    """The address of each route that may be a page, with values that lead to something."""
    upload = uploading.begin(store, Intake(roster=read_roster(b"id,consent\nblue,no\nann,Form 12\n")))
    uploading.close(store, upload.uid)
    values = {"class_id": classes.id_of("Maths"), "start": 202703010900, "kind": "marks", "upload": upload.uid}
    for rule in create_app(service).url_map.iter_rules():
        uid = doors.listing(store)[0].uid if rule.rule.startswith("/doors") else people.require(store, "blue").uid
        is_no_page = re.search(r"^/(api|sync|live|sign-in/)|\.", rule.rule) or rule.endpoint.endswith(
            "_access.open_door"
        )
        if "GET" in rule.methods and not is_no_page and rule.arguments <= {*values, "uid"}:
            yield re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule).format(**values, uid=uid)


# What leaves the screen, and any name that is squeezed into a column of a few letters.
MISFITS = """() => [...document.querySelectorAll("body *")].filter((each) => {
    const [box, em] = [each.getBoundingClientRect(), parseFloat(getComputedStyle(each).fontSize)];
    const isSqueezed = each.matches("bdi") && box.width < 3 * em && box.height > 2 * em;
    return each.checkVisibility() && !each.closest(".wide-table, .view, .skip, .chart")
        && (isSqueezed || box.right > document.documentElement.clientWidth + 1);
}).map((each) => each.outerHTML.slice(0, 80))"""


def faults_of(page):
    """What axe-core finds in light and dark, and what does not fit when text is twice as large."""
    page.emulate_media(color_scheme="light")
    found = Axe().run(page).response["violations"]
    page.emulate_media(color_scheme="dark")
    found += page.evaluate("axe.run({runOnly: ['color-contrast']})")["violations"]
    faults = [(each["id"], node["html"][:120]) for each in found for node in each["nodes"][:3]]
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    return faults + page.evaluate(MISFITS)[:3]


@pytest.mark.parametrize("kind", [Hub, Agent])
def test_every_page_passes_axe_and_fits_a_phone_with_large_text(page, staffed, kind):
    with Store(staffed, StillClock(moment("03-01 07:00"))) as store:
        people.rename(store, "blue", "name", LONG_NAME)
        College(store).with_classes().at("03-01 09:01")
        for more in ({"person": "blue"}, {"person": "ann"}, {"person": None, "held_for": "plum"}):
            record(store, **more)
        if kind is Hub:
            invitations.invite(store, LONG_DOOR, (), "http://127.0.0.1:1", Settings().page)
            store.db.execute("update hits set door = ?", [LONG_DOOR])
        paths = list(every_page(service := kind(staffed, Settings(place="Room 1"), store.clock), store))
    with serve(service, 0) as site:
        page.goto(site.url)
        faults = {"/sign-in": faults_of(page)}
        sign_in(page, site.url)
        # A door has the hub's other pages too.
        for path in [*paths, "/no-such-page"] if kind is Hub else ["/", "/set-up", "/people/new"]:
            if "<html" in page.request.get(site.url + path[1:]).text():
                page.goto(site.url + path[1:])
                faults[path] = faults_of(page)
    assert len(faults) > (20 if kind is Hub else 3)
    assert not (found := {path: each for path, each in faults.items() if each}), str(found)
