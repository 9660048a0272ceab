"""How soon a name is on the page, and what viewers cost the pipeline."""

import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from timing import CROWD, report, scratch, seconds

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from browsers import launch
from crowds import add_people
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.demo.play import ENROLLED, enrol_cast
from fanlight.demo.stage import Walk, stage
from fanlight.store import accounts
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import Process, running
from support import Cli, eventually

APPEARANCES, RUNS = 30, 7
NAMED_AT = """name => new Promise(found => new MutationObserver(() =>
    document.querySelector(".mark.known")?.textContent.startsWith(name) && found(Date.now() / 1000)
).observe(document.querySelector(".marks"), {childList: true}))"""


def name_on_the_page(data):
    """Each face appears at once and near, so that nothing has been tracked beforehand. The clock starts then."""
    hall, chance, waits = stage([], 0), random.Random(0), []
    scene = {"picture": hall, "from": 0}
    with (
        serve(agent := Agent(data, Settings()), 0) as site,
        running(agent, lambda _: scene["picture"] if time.time() >= scene["from"] else hall),
        sync_playwright() as playwright,
    ):
        page = launch(playwright).new_page()
        page.goto(site.first_link)
        for number in range(APPEARANCES):
            role, column = ENROLLED[number % len(ENROLLED)], chance.uniform(300, 650)
            picture = stage([Walk(role, 0, columns=(column, column))], chance.uniform(2.9, 3.3))
            scene |= {"from": time.time() + chance.uniform(4.2, 4.5), "picture": picture}
            waits.append(page.evaluate(NAMED_AT, role.title()) - scene["from"])
    report(
        test="name on the page", median_ms=round(1000 * np.median(waits)), p95_ms=round(1000 * np.quantile(waits, 0.95))
    )


def clip_seconds(data, token, viewers):
    """The crowd clip, as fast as the pipeline goes. Each viewer does what the first page does."""
    done = threading.Event()

    def watch(client):
        with suppress(httpx.TransportError), client.stream("GET", "/live") as stream:
            return sum(part.count(b"picture") for part in stream.iter_raw())

    def refresh(client):
        with suppress(httpx.TransportError):
            while client.get("/today") and not done.wait(3):
                pass

    with ExitStack() as opened, ThreadPoolExecutor(10) as pool:
        clients = [
            opened.enter_context(httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False))
            for _ in range(viewers)
        ]
        door = opened.enter_context(Process(Cli(data), "run", "--source", CROWD, "--port", 0, "--json"))
        url, watched = door.url, []
        for client in clients:
            client.base_url = url
            watched.append(pool.submit(watch, client))
            pool.submit(refresh, client)
        took = seconds(lambda: eventually(lambda: door.output.count("\n") >= 22, pause=0.01))
        done.set()
        door.child.wait()
        assert all(viewer.result() != 0 for viewer in watched)
    return took


if __name__ == "__main__":
    with scratch() as data, Store(data) as store:
        enrol_cast(store, Settings())
        add_people(store, [str(number) for number in range(10_000)])
        name_on_the_page(data)
        accounts.add(store, "admin", "admin", "a long pass phrase")
        token = accounts.sign_in(store, "admin", for_a_program=True)
        runs = [[clip_seconds(data, token, viewers) for viewers in (0, 5)] for _ in range(RUNS)]
        alone, watched = map(statistics.median, zip(*runs, strict=True))
        report(
            test="five viewers", alone_s=round(alone, 2), watched_s=round(watched, 2), speed=round(alone / watched, 3)
        )
