"""Steps that the tests in a real browser share."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect

from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight_web.server import serve
from services import PASSWORD, running, standing

expect.set_options(timeout=45_000)


def launch(playwright):
    """The system's Chromium, or else Playwright's own. A snap will not do, as it cannot see the tests' files."""
    found = shutil.which("chromium")
    return playwright.chromium.launch(executable_path=None if found and found.startswith("/snap/") else found)


def sign_in(page, url, name="admin"):
    page.goto(url)
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Passages today")).to_be_visible()


@contextmanager
def door(page, data, *roles):
    agent = Agent(data, Settings())
    with serve(agent, 0) as site, running(agent, standing(*roles)):
        sign_in(page, site.url)
        yield agent


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
