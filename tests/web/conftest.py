from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import sync_playwright

from browsers import launch
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.store import accounts
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import PASSWORD, Visitor


@pytest.fixture
def staffed(data):
    """A data folder with the accounts `admin` and `viewer`."""
    with Store(data) as store:
        for role in ("admin", "viewer"):
            accounts.add(store, role, role, PASSWORD)
    return data


@pytest.fixture
def site(staffed):
    """A door's page, with no camera."""
    with serve(Agent(staffed, Settings()), 0) as served:
        yield served


@pytest.fixture
def visit(site):
    @contextmanager
    def visitor(name):
        with Visitor(site.url) as client:
            if name:
                assert client.sign_in(name).url.path == "/"
            yield client

    with ExitStack() as visitors:
        yield lambda name=None: visitors.enter_context(visitor(name))


@pytest.fixture
def admin(visit):
    return visit("admin")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """A phone. Any script error, or breach of the content security policy, fails the test."""
    with browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert faults == []
