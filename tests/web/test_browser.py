"""In real Chromium, against a door that runs on the staged doorway."""

import pytest
from playwright.sync_api import expect

from browsers import door, press, sign_in
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.hub.hub import Hub
from fanlight_web.server import serve
from services import PASSWORD
from support import eventually, save, stored_bytes


def test_the_first_link_leads_to_an_account_that_can_sign_in(page, data):
    with serve(Agent(data, Settings()), 0) as site:
        page.goto(site.first_link)
        press(page, "Choose a name and password", "link")
        page.get_by_label("Name", exact=True).fill("porter")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Add the account")
        press(page, "Account", "link")
        press(page, "Sign out")
        sign_in(page, site.url, "porter")


def test_the_live_view_names_and_stops_when_nobody_looks(page, staffed):
    with door(page, staffed, "blue", "olive") as agent:
        expect(page.locator(".mark.known")).to_contain_text("blue")
        expect(page.locator(".mark")).to_have_count(2)
        expect(page.locator(".picture")).to_have_js_property("naturalWidth", 640)
        expect(page.locator(".health")).to_contain_text("Working")
        press(page, "People", "link")
        eventually(lambda: not agent.live_view.is_watched)


def test_enrolment_at_the_camera_then_erasure(page, staffed, cli):
    with door(page, staffed, "teal"):
        press(page, "People", "link")
        press(page, "Add a person", "link")
        page.get_by_label("Name", exact=True).fill("<b>Teal</b>")
        page.get_by_text("Or use this door’s camera").click()
        expect(page.locator(".mark")).to_have_count(1)
        page.wait_for_timeout(1000)  # until they have come near
        press(page, "Take the photo")
        expect(page.get_by_alt_text("The photo that was taken")).to_be_visible()
        page.get_by_label("Record of consent").fill("signed form")
        page.get_by_label("freely agreed").check()
        press(page, "Enrol")
        expect(page.get_by_role("heading", level=1)).to_have_text("<b>Teal</b>")
        record_page = page.url
        press(page, "Now", "link")
        expect(page.locator(".mark.known")).to_contain_text("<b>Teal</b>")
        page.goto(record_page)
        press(page, "Erase this person")
        expect(page.get_by_role("status")).to_contain_text("erased")
        eventually(lambda: b"<b>Teal" not in stored_bytes(staffed))
    assert len(cli.lines("people", "list")) == 5


def test_enrolment_by_upload_and_trying_a_photo(page, site, tmp_path):
    photo = save(tmp_path / "grey.jpg", id_photo("grey"))
    sign_in(page, site.url)
    page.goto(f"{site.url}people/new")
    page.get_by_label("Name", exact=True).fill("Grey coat")
    page.get_by_label("Photos").set_input_files(photo)
    page.get_by_label("Record of consent").fill("signed form")
    page.get_by_label("freely agreed").check()
    press(page, "Enrol")
    expect(page.get_by_role("status").first).to_have_text("Photo added.")
    page.goto(f"{site.url}people/try")
    page.get_by_label("Photo").set_input_files(photo)
    press(page, "Try it")
    expect(page.get_by_role("heading", level=2)).to_have_text("Grey coat")


def test_corrections(page, site, cli):
    for person in ("blue", "plum"):
        record(cli.data, person)
    sign_in(page, site.url)
    press(page, "Hits", "link")
    press(page, "Not this person")
    expect(page.get_by_role("status")).to_contain_text("withdrawn")
    page.get_by_label("add this face").check()
    press(page, "Right person")
    expect(page.get_by_role("status")).to_contain_text("added to their photos")
    assert [(hit["person"], hit["confirmed"]) for hit in cli.lines("hits", "list")] == [("blue", True)]


def test_a_zone_is_drawn_by_finger_and_by_keyboard_and_is_kept(page, staffed):
    with door(page, staffed, "blue"):
        press(page, "Set-up", "link")
        expect(page.locator(".mark.known")).to_be_visible()
        expect(page.locator(".tint")).to_be_visible()
        view = page.locator(".view").bounding_box()
        page.get_by_label("Corner 2").drag_to(
            page.locator(".view"), target_position={"x": 0.3 * view["width"], "y": 1}, force=True
        )
        page.get_by_label("Corner 3").focus()
        for _ in range(7):
            page.keyboard.press("Shift+ArrowLeft")
        press(page, "Save the zone")
        expect(page.get_by_role("status").first).to_contain_text("saved")
        expect(page.locator(".tint")).to_be_visible()
        expect(page.locator(".mark.known")).to_have_count(0)
    assert [x for x, _ in Agent(staffed, Settings()).zone] == pytest.approx([0, 0.3, 0.3, 0], abs=0.01)


@pytest.mark.parametrize(("kind", "own_page"), [(Agent, "set-up"), (Hub, "doors")])
def test_no_page_is_wider_than_a_phone(page, staffed, cli, kind, own_page):
    cli("people", "rename", "blue", "Long" * 50)
    record(staffed, "blue")
    with serve(kind(staffed, Settings()), 0) as site:
        sign_in(page, site.url)
        for path in ("", "hits", "people", "people/new", "accounts", own_page):
            page.goto(site.url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_camera_takes_no_photo_while_two_faces_are_in_view(page, staffed):
    with door(page, staffed, "teal", "olive"):
        page.goto(f"{page.url}people/new")
        page.get_by_text("Or use this door’s camera").click()
        expect(page.locator(".mark")).to_have_count(2)
        press(page, "Take the photo")
        expect(page.get_by_role("alert")).to_contain_text("more than one face")
        expect(page.get_by_label("Photos")).to_have_value("")
