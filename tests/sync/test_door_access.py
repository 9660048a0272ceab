"""A hub's account opens a door's page."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.hub import tokens
from fanlight.store import accounts, audit, doors
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync.client import Client
from fanlight_web import door_access
from fanlight_web.server import serve
from postgres import on_both_databases
from services import PASSWORD, Visitor, join, words


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serving(new_door, opened):
    def serving(name):
        door = new_door(name)
        door.site = opened(serve(Agent(door.store.folder, Settings()), 0))
        door.sync()
        return door

    return serving


@pytest.fixture
def staff(hub, opened):
    accounts.add(hub, "first", "admin", PASSWORD)

    def staff(role):
        accounts.add(hub, role, role, PASSWORD)
        (visitor := opened(Visitor(hub.url))).sign_in(role)
        return visitor

    return staff


def ticket_for(visitor, name="north"):
    """The last address on the way from the hub to the door, not yet opened."""
    step = visitor.get("/doors/open", params={"name": name}, follow_redirects=False)
    for _ in range(2):
        step = visitor.send(step.next_request, follow_redirects=False)
    return step.next_request.url


def is_in(visitor, door):
    return visitor.get(f"{door.site.url}accounts").url.path == "/accounts"


@on_both_databases
def test_a_hub_account_arrives_with_its_role_and_the_door_keeps_no_password(hub, serving, staff):
    door = serving("north")
    assert door.site.first_link is None
    for role, statuses in {"admin": [200, 200], "viewer": [200, 403], "technician": [403, 200]}.items():
        visitor = staff(role)
        assert "Open its page" in visitor.get(f"/doors/{doors.require(hub, 'north').uid}").text
        assert visitor.get("/doors/open?name=north").url == door.site.url
        assert [visitor.get(door.site.url + path).status_code for path in ("people", "set-up")] == statuses
    assert accounts.listing(door.store) == []
    for store, line in (
        (hub, ("viewer on the page", "opened the page of door north")),
        (door.store, ("viewer (hub) on the page", "signed in as viewer from 127.0.0.1")),
    ):
        assert line in {(each.actor, each.action) for each in audit.entries(store)}


def test_from_the_door_s_own_sign_in_page_even_after_a_rename(hub, serving, staff, opened):
    door, visitor = serving("north"), opened(Visitor(hub.url))
    doors.rename(hub, "north", "gate & yard")
    assert 'href="/sign-in/hub"' in visitor.get(door.site.url).text
    at_hub = visitor.get(f"{door.site.url}sign-in/hub").url
    assert visitor.submit(at_hub, name="first", password=PASSWORD).url == door.site.url
    teacher = staff("teacher")
    assert teacher.get(f"{door.site.url}sign-in/hub").status_code == 403
    assert not is_in(teacher, door)


def test_a_ticket_is_for_one_door_one_browser_and_a_few_minutes(serving, staff, monkeypatch):
    north, south, admin, viewer = serving("north"), serving("south"), staff("admin"), staff("viewer")
    ticket = ticket_for(admin)
    ticket_for(viewer)
    assert "another browser" in viewer.get(ticket).text
    assert "not from this door's hub" in words(admin.get(f"{south.site.url}sign-in/hub", params=ticket.params))
    with monkeypatch.context() as patch:
        patch.setattr(door_access, "CHALLENGE_SECONDS", 0)
        assert "out of date" in admin.get(ticket).text
    assert not any(is_in(visitor, door) for visitor in (admin, viewer) for door in (north, south))
    assert [admin.get(ticket).url.path for _ in range(2)] == ["/", "/"]


def test_a_used_invitation_signs_no_ticket(hub, serving, staff):
    door, admin = serving("north"), staff("admin")
    doors.change(hub, "north", machine=doors.ANY_MACHINE)  # the hub now signs with no more than the invitation holds
    assert admin.get("/doors/open?name=north").status_code == 403
    assert not is_in(admin, door)


def test_a_door_that_joined_under_the_first_release(hub, staff, opened, tmp_path):
    invitation = join(hub.folder, folder := tmp_path / "old", hub.url)
    link.write(folder, old := replace(invitation, token=link.split_token(invitation.token)[0], uid=None))
    agent = Agent(folder, Settings())
    site = opened(serve(agent, 0))
    opened(Client(old)).take_gallery(opened(Store(folder)), agent.gallery.matcher)
    assert staff("viewer").get(f"{site.url}sign-in/hub").url == site.url


def test_the_hub_says_why_a_door_cannot_be_opened(hub, door, staff):
    admin = staff("admin")
    assert "has not told the hub" in admin.get("/doors/open?name=north").text
    tokens.revoke(hub, "north")
    assert [admin.get(f"/doors/open?{query}").status_code for query in ("name=north", "uid=%00", "")] == [404] * 3


def test_a_first_link_stops_working_once_the_door_has_joined(hub, opened, tmp_path):
    site = opened(serve(Agent(folder := tmp_path / "new", Settings()), 0))
    join(hub.folder, folder, hub.url)
    assert opened(Visitor(site.url)).get(site.first_link).url.path == "/sign-in"
