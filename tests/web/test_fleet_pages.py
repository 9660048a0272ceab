"""The hub's pages about its doors."""

import re

import pytest
from playwright.sync_api import expect

from browsers import press, sign_in
from crowds import add_people
from fanlight.core.checks import Check
from fanlight.core.settings import Settings
from fanlight.gallery.matchers import Default
from fanlight.hub import fleet_settings
from fanlight.hub.hub import Hub
from fanlight.store import accounts, doors, groups, people
from fanlight.store.database import Store
from fanlight.sync import joining, link
from fanlight.sync.client import Client
from fanlight_web.server import serve
from services import PASSWORD, join, words


@pytest.fixture
def site(staffed):
    with serve(Hub(staffed, Settings()), 0) as served:
        yield served


@pytest.fixture
def hub(staffed):
    with Store(staffed) as store:
        yield store


def sync(folder, invitation=None, health=()):
    with Store(folder) as store:
        if invitation:
            joining.join(store, link.from_invitation(invitation))
        with Client(link.require(folder)) as client:
            client.take_gallery(store, Default(), health)


@pytest.fixture
def north(hub, site, tmp_path):
    """The path of the page of a door that has synced."""
    join(hub.folder, tmp_path / "north", site.url)
    sync(tmp_path / "north")
    return f"/doors/{doors.require(hub, 'north').uid}"


def invitation_in(response):
    return re.search(r"fanlight1-[\w=-]+", response.text)[0]


def test_inviting_a_door_on_a_phone(page, site, hub, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    add_people(hub, ["lab-1"], groups=("lab",))
    sign_in(page, site.url)
    press(page, "Doors", "link")
    page.locator("[name=name]").fill("North <gate>")
    page.get_by_role("checkbox", name="lab").check()
    page.get_by_label("This hub’s address").fill("http://hub.example.org")
    press(page, "Make the invitation")
    expect(page.get_by_role("alert")).to_contain_text("with https")
    expect(page.locator("[name=name]")).to_have_value("North <gate>")
    expect(page.get_by_role("checkbox", name="lab")).to_be_checked()
    page.get_by_label("This hub’s address").fill(site.url)
    press(page, "Make the invitation")
    press(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value(copied)
    sync(tmp_path / "north", copied)
    page.reload()
    expect(page.get_by_text("North <gate> has joined")).to_be_visible()
    sync(tmp_path / "north")
    assert doors.require(hub, "North <gate>").groups == ["everyone", "lab"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    expect(page.get_by_text("Well", exact=True)).to_be_hidden()
    sync(tmp_path / "north", health=[Check("Camera", True, "Working.")])
    expect(page.get_by_text("Well", exact=True)).to_be_visible()

    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    for button in ("Revoke", "Remove"):
        press(page, button)
        expect(page.get_by_text(f"is {button.lower()}d")).to_be_visible()
    assert [question.partition("?")[0] for question in asked] == ["Revoke North <gate>", "Remove North <gate>"]


def test_neither_a_known_name_nor_an_old_form_cuts_off_a_door(admin, site, north, tmp_path):
    form = admin.fields_of("/doors") | {"name": "North", "groups": "everyone"}
    assert "already a door 'north'" in words(admin.submit("/doors", **form))
    first, stale = admin.fields_of(north), admin.fields_of(north)
    invitation = invitation_in(admin.submit(f"{north}/invite", **first))
    assert invitation_in(admin.submit(f"{north}/invite", **first)) == invitation
    sync(tmp_path / "north", invitation)
    assert "has joined" in words(admin.submit(f"{north}/invite", **first))
    assert "Nothing was changed" in words(admin.submit(f"{north}/invite", **stale))
    sync(tmp_path / "north")


def test_a_door_is_renamed_and_regrouped_from_a_list(admin, hub, north):
    for ticks, cause in (([], "at least one group"), (["evryone"], "did you mean 'everyone'")):
        assert cause in words(admin.submit(f"{north}/groups", groups=ticks, shown_groups="everyone"))
    admin.submit(f"{north}/groups", new_group="Lab", shown_groups="everyone")
    refused = admin.submit(f"{north}/rename", name=" ")
    assert (refused.status_code, "name is empty" in words(refused)) == (400, True)
    admin.submit(f"{north}/rename", name="a/b?")
    assert doors.require(hub, "a/b?").groups == ["lab"]
    assert "Behind, 5 people" in words(admin.get("/"))


def test_a_person_s_groups_are_chosen_from_a_list(admin, cli, hub, north):
    doors.set_groups(hub, "north", ["lab"])
    path = f"/people/{people.require(hub, 'blue').uid}"
    form = admin.fields_of(path)
    for ticks, cause in (([], "at least one group"), (["evryone"], "no group 'evryone'")):
        refused = words(admin.submit(path, **form | {"groups": ticks, "name": "Typed Name"}))
        assert (cause in refused, 'value="Typed Name"' in refused) == (True, True)
    assert "did you mean 'everyone'" in cli.failure("people", "groups", "blue", "evryone")
    assert groups.of(hub, people.require(hub, "blue")) == ["everyone"]
    admin.submit(path, **form | {"groups": ["lab"]})
    assert groups.of(hub, people.require(hub, "blue")) == ["lab"]
    assert cli.lines("people", "groups", "blue", "hall", "--new")[0]["groups"] == ["hall"]


def test_settings_are_saved_only_as_changed_and_a_wrong_one_keeps_the_form(admin, hub, north):
    form = admin.fields_of("/doors/settings")
    fleet_settings.change(hub, Settings(), None, {"smallest_face": 60})
    refused = admin.submit("/doors/settings", **form | {"looks_per_second": "2", "led.pin": "17"})
    assert (refused.status_code, 'value="17"' in refused.text, "looks_per_second: input" in refused.text) == (400, 1, 1)
    admin.submit("/doors/settings", **form | {"expressions.enabled": "false"})
    admin.submit(f"{north}/settings", **admin.fields_of(f"{north}/settings") | {"place": "101"})
    wanted = {"smallest_face": 60, "expressions.enabled": False, "place": "101"}
    assert fleet_settings.for_door(hub, Settings(), "north") == wanted
    fleet_page = words(admin.get("/"))
    assert ("off at this site" in fleet_page, "may still read them" in fleet_page) == (False, True)


def test_a_technician_sets_up_doors_but_sees_no_name_and_changes_nothing_about_people(visit, admin, hub, north):
    accounts.add(hub, "tech", "technician", PASSWORD)
    tech = visit("tech")
    assert tech.submit("/doors/settings", **{"camera.rotation": "90"}).status_code == 200
    assert tech.submit("/doors/settings", **{"expressions.keep_with_names": "true"}).status_code == 403
    assert (tech.get(f"{north}/people").status_code, "blue" in tech.get(north).text) == (403, False)
    assert "blue" in admin.get(f"{north}/people?machine=1").text
    assert len(admin.get(f"{north}/people.csv").text.splitlines()) == 6
