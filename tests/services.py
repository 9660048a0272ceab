"""Doors and hubs that run: as processes, or on threads of this one."""

import html
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.capture.newest import Newest
from fanlight.core.settings import Settings
from fanlight.demo.stage import Walk, stage
from fanlight.hub import invitations
from fanlight.store.database import Store
from fanlight.sync import joining
from postgres import open_store
from support import FANLIGHT, eventually

PASSWORD = "a long pass phrase"
STAGED_DOOR = [sys.executable, str(Path(__file__).with_name("staged_door.py"))]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Process:
    """A command that runs until it is stopped, and may be started again."""

    def __init__(self, cli, *arguments, program=FANLIGHT):
        self._command, self.cli = [*program, *map(str, arguments)], cli
        self._scratch = tempfile.TemporaryDirectory()
        self._out, self._err = Path(self._scratch.name, "out"), Path(self._scratch.name, "err")

    def start(self):
        with self._out.open("ab") as out, self._err.open("wb") as err:
            self.child = subprocess.Popen(self._command, env=self.cli.environment, stdout=out, stderr=err)
        return self

    @property
    def output(self):
        return self._out.read_text()

    @property
    def log(self):
        return self._err.read_text()

    @property
    def link(self):
        """The address that it prints once it serves."""

        def printed():
            assert self.child.poll() is None, self.log
            return re.search(r"page.*: (http\S+)\n", self.log)

        return eventually(printed, pause=0.01)[1]

    @property
    def url(self):
        return re.match(r"\w+://[^/]+", self.link)[0]

    def kill(self):
        self.child.kill()
        self.child.wait()

    def end(self):
        self.child.send_signal(signal.SIGTERM)
        return self.child.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()


def standing(*roles):
    """A scene in which these people come to the door, and stay."""
    places = [(470, 520), (380, 200)]
    return partial(stage, [Walk(role, 0.5, 1.5, places[at], pause=6000) for at, role in enumerate(roles)])


@contextmanager
def running(agent, scene, **camera):
    """Yields the passages that the agent reports."""
    found = []
    with Newest(FakeCamera(scene, **camera)) as source:
        thread = threading.Thread(target=agent.run, args=(source, found.append))
        thread.start()
        try:
            yield found
        finally:
            agent.stop.set()
            source.interrupt()
            thread.join()


@contextmanager
def watching(data, *roles, settings=None):
    agent = Agent(data, settings or Settings())
    with agent.live_view.watching(), running(agent, standing(*roles)) as found:
        yield agent, found


def in_view(agent):
    return [face.person for face in view.faces] if (view := agent.live_view.view) else []


def join(hub_folder, door_folder, url, name="north", groups=()):
    with open_store(hub_folder) as hub, Store(door_folder) as door:
        return joining.join(door, invitations.invite(hub, name, groups, url, Settings().page))


class Visitor(httpx.Client):
    """Uses the pages as a browser without scripts would."""

    def __init__(self, url, **options):
        super().__init__(base_url=url, follow_redirects=True, trust_env=False, timeout=60, **options)

    def submit(self, path, files=None, **fields):
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get("/sign-in").text)[1]
        return self.post(
            path, data=fields | {"csrf_token": token}, files=files, headers={"Referer": f"{self.base_url}/"}
        )

    def fields_of(self, path):
        """What the inputs on a page hold as it opens, by name."""
        inputs = re.findall(r'<input(?![^>]*checkbox)[^>]* name="(\w+)"[^>]* value="([^"]*)"', self.get(path).text)
        return {name: html.unescape(value) for name, value in inputs}

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/sign-in", name=name, password=password)


def words(response):
    return html.unescape(response.text)
