from contextlib import ExitStack, contextmanager

import pytest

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
