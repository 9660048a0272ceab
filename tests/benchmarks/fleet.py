"""A new door takes 10,000 people. Then 200 doors drain 200,000 hits into one hub over TLS, while both sides are killed.

Each door has its own data folder and the real client, on a thread in one of five processes. Each hit has a thumbnail.
"""

import os
import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from timing import report, scratch, seconds

from crowds import add_hits, add_people
from fanlight.core.errors import SyncError
from fanlight.gallery.matchers import Default
from fanlight.store import outbox
from fanlight.store.database import Store
from fanlight.store.workers import MAX_BACKOFF, backoff
from fanlight.sync import link
from fanlight.sync.client import Client
from services import Process, free_port, join
from support import Cli, eventually

DOORS, HITS, PEOPLE = 200, 200_000, 10_000
FAULTS = ("kill the hub", "kill doors", "freeze the hub") * 7
matcher = cache(Default)


def drain(folder):
    """As a running door does it, with the same waits after a failure."""
    failures = 0
    with Store(folder) as store, Client(link.require(folder)) as client:
        while outbox.waiting(store, outbox.HUB, 1):
            try:
                client.take_gallery(store, matcher())
                client.send_hits(store)
            except SyncError:
                time.sleep(backoff(failures := failures + 1, MAX_BACKOFF))


def new_door(hub, folder):
    with Store(hub.cli.data) as store:
        add_people(store, [str(number) for number in range(PEOPLE)])
    join(hub.cli.data, folder, hub.url, "new door")
    took = seconds(lambda: Cli(folder)("hub", "sync"))
    report(test="a new door", people=len(Cli(folder).lines("people", "list")), seconds=round(took, 1))
    with Store(folder) as store, Client(link.require(folder)) as client:
        took = seconds(lambda: [client.take_gallery(store, matcher()) for _ in range(500)])
    report(test="a call with nothing to fetch", ms=round(took * 2, 1))


def prepare_doors(hub, folders):
    """Returns the ids of all their hits."""
    made = set()
    with Store(hub.cli.data) as store:
        add_people(store, staff := [f"staff {number}" for number in range(20)], groups=("staff",))
    for folder in folders:
        with Client(join(hub.cli.data, folder, hub.url, folder.name, ["staff"])) as client, Store(folder) as store:
            client.take_gallery(store, matcher())
            made.update(add_hits(store, staff, HITS // DOORS, thumbnails=HITS // DOORS))
    return made


def drain_with_faults(hub, folders, store):
    chance, faults = random.Random(0), 0
    herds = [Process(hub.cli, *folders[first::5], program=[sys.executable, __file__]) for first in range(5)]

    def stored():
        return store.db.value("select coalesce(max(rowid), 0) from hits")

    with ExitStack() as running:
        for herd in herds:
            running.enter_context(herd)
        for number, fault in enumerate(FAULTS, 1):
            eventually(lambda number=number: stored() >= 0.9 * HITS * number / len(FAULTS), 300, pause=0.02)
            time.sleep(chance.uniform(0, 0.05))
            faults += stored() < HITS
            if fault == "freeze the hub":
                hub.child.send_signal(signal.SIGSTOP)
                time.sleep(1)
                hub.child.send_signal(signal.SIGCONT)
            else:
                victim = hub if fault == "kill the hub" else chance.choice(herds)
                victim.kill()
                victim.start()
        assert not any(herd.child.wait() for herd in herds), [herd.log for herd in herds]
    return faults


def main():
    with scratch() as root, Store(root / "hub") as store:
        (root / "hub/settings.toml").write_text("[page]\ntls = true")
        with Process(Cli(root / "hub"), "hub", "--port", free_port()) as hub:
            new_door(hub, root / "new")
            made = prepare_doors(hub, folders := [root / f"door {number}" for number in range(DOORS)])
            start = time.perf_counter()
            faults = drain_with_faults(hub, folders, store)
            took = time.perf_counter() - start
        arrived = store.db.rows("select id, door, sequence from hits join thumbnails on hit = id")
        report(
            doors=len({door for _, door, _ in arrived}),
            hits=len(made),
            lost=len(made - {hit for hit, _, _ in arrived}),
            duplicated=len(arrived) - len({place[1:] for place in arrived}),
            hits_per_s=round(len(made) / took),
            kills_and_outages=faults,
            hub_mb=round((root / "hub/fanlight.db").stat().st_size / 1e6),
        )


if __name__ == "__main__":
    if folders := sys.argv[1:]:
        os.nice(10)  # real doors have processors of their own
        matcher()
        with ThreadPoolExecutor(len(folders)) as pool:
            list(pool.map(drain, map(Path, folders)))
    else:
        main()
