"""Reviewing held hits on the page and by the API, and drawing the entry line."""

import pytest
from playwright.sync_api import expect

from browsers import door, press, sign_in
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings, WebhookSettings
from fanlight.demo.stage import Walk
from fanlight.store import hit_search, outbox
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import Visitor
from support import passages


def test_a_photo_is_reviewed_in_a_browser(page, staffed, site):
    passages(staffed, [Walk("green", 0.3, 2, held_by="grey"), Walk("plum", 7, 2, held_by="grey")], 9)
    sign_in(page, site.url)
    press(page, "Held for review: 2", "link")
    expect(page.get_by_alt_text("its surroundings").first).to_have_js_property("naturalWidth", 224)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "A photo")
    expect(page.get_by_text("Waiting in all: 1")).to_be_visible()
    press(page, "A real person")
    expect(page.get_by_text("Nothing is held")).to_be_visible()
    with Store(staffed) as store:
        assert [hit.person for hit in hit_search.find(store, hit_search.HitFilter(held=None))] == ["green"]


@pytest.mark.parametrize("path", ["/review/{}/confirm", "/api/v1/hits/{}/confirm"])
def test_a_held_hit_is_listed_apart_until_it_is_confirmed_and_then_has_its_event(staffed, path):
    record(staffed, None, held_for="blue")
    settings = Settings(webhook=WebhookSettings("http://127.0.0.1:1/", "s" * 16))
    with serve(Agent(staffed, settings), 0) as site, Visitor(site.url) as admin:
        admin.sign_in("admin")
        (hit,) = admin.get("/api/v1/hits?held=true").json()["hits"]
        assert (hit["held"], admin.get("/api/v1/hits").json()["hits"]) == (True, [])
        assert "Held for review: 1" in admin.get("/hits").text
        assert "blue" not in admin.get("/hits.csv").text
        assert "fanlight_held_hits 1.0" in admin.get("/metrics").text
        admin.submit(path.format(hit["id"]))
        assert "confirmed meanwhile" in admin.submit(f"/review/{hit['id']}/reject").text
        assert [each["id"] for each in admin.get("/api/v1/hits").json()["hits"]] == [hit["id"]]
        assert [(row["named"], row["held"]) for row in admin.get("/api/v1/counts").json()["passages"]] == [(1, 0)]
    with Store(staffed) as store:
        assert [event.hit for event in outbox.waiting(store, "webhook", 9)] == [hit["id"]]


def test_a_line_is_drawn_and_then_decides_who_came_through(page, staffed):
    with door(page, staffed):
        press(page, "Set-up", "link")
        press(page, "Draw a line")
        page.keyboard.press("Shift+ArrowUp")
        press(page, "Swap its sides")
        is_tinted = "(path, y) => path.isPointInFill(new DOMPoint(0.5, y))"
        assert [page.locator(".inside").evaluate(is_tinted, y) for y in (0.1, 0.9)] == [True, False]
        press(page, "Save the line")
        expect(page.get_by_role("button", name="Forget the drawn line")).to_be_visible()
    assert Agent(staffed, Settings()).entry_line == ((0.8, 0.5), (0.2, 0.4))
    assert [each.entered for each in passages(staffed, [Walk("amber", 0.3, 2)], 3)] == [False]


@pytest.mark.parametrize("line", ["null", "[[0,0]]", "[[0.5,0.5],[0.5,0.5]]", "[[0,0],[2,0]]", "[[0,0],[1,0],[1,1]]"])
def test_a_bad_line_is_refused(admin, line):
    assert "two ends" in admin.submit("/set-up/line", line=line).text
