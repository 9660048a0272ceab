"""Accounts and roles, as staff meet them on a phone."""

from playwright.sync_api import expect

from browsers import press, sign_in
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.hub.hub import Hub
from fanlight.store import accounts, doors
from fanlight.store.database import Store
from fanlight_web.faceless import CELLS
from fanlight_web.server import serve
from services import PASSWORD, join, running, standing
from support import eventually


def test_a_double_tap_on_the_first_account_and_a_fault_in_the_next(page, data):
    with serve(Hub(data, Settings()), 0) as site:
        page.goto(site.first_link)
        page.goto(f"{site.url}accounts")
        page.get_by_label("Name", exact=True).fill("ana")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Add the account").dblclick(delay=30)
        expect(page.get_by_role("status")).to_have_text("Added ana.")
        page.get_by_label("Name", exact=True).fill("ANA")
        page.get_by_label("Password At least").fill(PASSWORD)
        page.get_by_role("combobox").select_option("marshal")
        press(page, "Add the account")
        expect(page.get_by_role("alert")).to_contain_text("already an account")
        page.get_by_label("Name", exact=True).fill("ben")
        page.get_by_label("Password At least").fill(PASSWORD)
        press(page, "Add the account")
        expect(page.get_by_label("Role of ben", exact=True)).to_have_value("marshal")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        press(page, "Audit log", "link")
        expect(page.get_by_text("account ben added as marshal")).to_be_visible()


def test_a_technician_goes_from_the_hub_to_a_door_s_set_up(page, staffed, tmp_path):
    with serve(Hub(staffed, Settings()), 0) as hub, Store(staffed) as store:
        accounts.add(store, "tech", "technician", PASSWORD)
        join(staffed, tmp_path / "door", hub.url)
        agent = Agent(tmp_path / "door", Settings())
        with serve(agent, 0) as door, running(agent, standing("blue")):
            eventually(lambda: (report := doors.require(store, "north").report) and report.page)
            sign_in(page, hub.url.replace("127.0.0.1", "localhost"), "tech")  # so that the two are different sites
            press(page, "north", "link")
            press(page, "Open its page", "link")
            expect(page).to_have_url(door.url)
            press(page, "Set-up", "link")
            expect(page.locator(".picture")).to_have_js_property("naturalWidth", CELLS)
            expect(page.locator(".mark:not(.oval)")).to_have_text([""])
