"""The page as an installer tries it, in real Chromium on a phone: it must never look well when it cannot know."""

import json
import signal

import pytest
from playwright.sync_api import expect

from browsers import press, sign_in
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight_web.server import serve
from services import STAGED_DOOR, Process

SQUARE = [[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]]


def tick(page):
    """The sign beside the first line of the health that was last known to be good."""
    return page.locator(".checks .ok").first.evaluate("line => getComputedStyle(line, '::before').content")


def test_a_door_that_hangs_is_shown_out_of_date_until_it_goes_on(page, staffed, cli):
    with Process(cli, "--port", 0, program=STAGED_DOOR) as process:
        sign_in(page, process.url)
        expect(page.locator(".trouble")).to_be_hidden()
        assert tick(page) == '"✓"'
        process.child.send_signal(signal.SIGSTOP)  # its connections stay open, as after a power cut
        expect(page.locator(".trouble")).to_contain_text("out of date")
        expect(page.get_by_role("alert")).to_contain_text("out of date")
        assert tick(page) == '"?"'
        process.child.send_signal(signal.SIGCONT)
        expect(page.locator(".trouble")).to_be_hidden()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_answers_that_are_errors_leave_the_page_out_of_date(page, site):
    page.clock.install()
    sign_in(page, site.url)
    page.route("**/today", lambda route: route.fulfill(status=503))
    page.clock.run_for(7000)
    expect(page.get_by_role("alert")).to_contain_text("out of date")


def test_the_page_goes_on_updating_round_a_link_that_has_focus(page, site, staffed):
    record(staffed, "blue")
    sign_in(page, site.url)
    page.get_by_role("link", name="blue").focus()
    record(staffed, "plum")
    expect(page.get_by_role("link", name="plum")).to_be_visible()
    expect(page.get_by_role("link", name="blue")).to_be_focused()


def test_labels_stay_on_the_picture(page, site):
    boxes = [[x, y, 0.12, 0.2] for x in (-0.03, 0.44, 0.9) for y in (-0.05, 0.4, 0.85)] + [[0.2, 0, 0.6, 1]]
    names = ["Maximiliana Featherstonehaugh-Cholmondeley " * (1 + at % 2) for at in range(len(boxes))]
    faces = [{"box": box, "name": name, "flag": "sad", "covered": []} for box, name in zip(boxes, names, strict=True)]
    event = f"retry: 50\ndata: {json.dumps({'picture': '/static/fanlight.svg', 'faces': faces})}\n\n"
    page.route("**/live", lambda route: route.fulfill(content_type="text/event-stream", body=event))
    sign_in(page, site.url)
    page.wait_for_function(
        """() => {
            const view = document.querySelector(".view").getBoundingClientRect();
            const labels = [...document.querySelectorAll(".mark span")].map((each) => each.getBoundingClientRect());
            const spare = labels.flatMap((box) =>
                [box.left - view.left, view.right - box.right, box.top - view.top, view.bottom - box.bottom]);
            return labels.length === 10 && Math.min(...spare) > -1;
        }"""
    )


def drag_by_finger(page, corner, x, y):
    """Real touch events, which unlike a mouse give the button no focus."""
    touch, start, view = page.context.new_cdp_session(page), corner.bounding_box(), page.locator(".view").bounding_box()
    here = {"x": start["x"] + start["width"] / 2, "y": start["y"] + start["height"] / 2}
    there = {"x": view["x"] + x * view["width"], "y": view["y"] + y * view["height"]}
    for kind, points in (("touchStart", [here]), ("touchMove", [there]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(150)  # or it is a fling, and the next tap only stops that


def drawn(page):
    return [[round(share, 1) for share in corner] for corner in json.loads(page.locator("[name=zone]").input_value())]


@pytest.fixture
def set_up(page, staffed):
    with serve(agent := Agent(staffed, Settings(zone=SQUARE)), 0) as site:
        sign_in(page, site.url)
        press(page, "Set-up", "link")
        expect(page.get_by_label("Corner 4")).to_be_visible()
        yield agent


def test_add_and_remove_act_on_the_corner_that_a_finger_last_moved(page, set_up):
    drag_by_finger(page, page.get_by_label("Corner 2"), 0.6, 0.4)
    expect(page.get_by_label("Corner 2")).to_have_attribute("aria-current", "true")
    page.get_by_role("button", name="Add a corner").tap()
    assert drawn(page) == [[0.2, 0.2], [0.6, 0.4], [0.7, 0.6], [0.8, 0.8], [0.2, 0.8]]
    drag_by_finger(page, page.get_by_label("Corner 1"), 0.1, 0.1)
    page.get_by_role("button", name="Remove a corner").tap()
    assert drawn(page) == [[0.6, 0.4], [0.7, 0.6], [0.8, 0.8], [0.2, 0.8]]


def test_a_crossed_zone_is_refused_and_stays_drawn_to_be_mended(page, set_up):
    drag_by_finger(page, page.get_by_label("Corner 1"), 0.9, 0.5)
    press(page, "Save the zone")
    expect(page.get_by_role("alert")).to_contain_text("no sides crossing")
    assert (drawn(page)[0], set_up.drawn_zone) == ([0.9, 0.5], None)
