from contextlib import ExitStack

import pytest

from fanlight.core.settings_sources import load_settings
from fanlight.gallery.matchers import Default
from fanlight.hub.hub import Hub
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync.client import Client
from fanlight_web.server import serve
from postgres import open_store
from services import join


class Door:
    """A door's data folder and its client, synced by hand."""

    def __init__(self, folder, clock=None):
        self.store, self.client = Store(folder, clock), Client(link.require(folder))

    def sync(self, matcher=None):
        self.client.take_gallery(self.store, matcher or Default())
        return self.client.send_hits(self.store)

    @property
    def people(self):
        return self.store.db.column("select id from people order by id")


@pytest.fixture
def hub(data):
    """The store of a hub that has some of the cast enrolled, and serves on a thread."""
    with serve(Hub(data, load_settings(data)), 0) as site, open_store(data) as store:
        store.url = site.url
        yield store


@pytest.fixture
def new_door(hub, tmp_path):
    with ExitStack() as opened:

        def new_door(name="north", groups=(), clock=None, folder=None):
            join(hub.folder, folder := folder or tmp_path / name, hub.url, name, groups)
            door = Door(folder, clock)
            opened.enter_context(door.store)
            opened.enter_context(door.client)
            return door

        yield new_door


@pytest.fixture
def door(new_door):
    door = new_door()
    door.sync()
    return door
