"""The pages about doors, at a hub on PostgreSQL with 1,000 doors that have reported, 50,000 people and 5 million hits.

Give a share, such as 0.1, for fewer hits. Each time is the least of several, since other work can only add to it.
`cpu_ms` is that of the hub and its database connections together, which a busy machine changes little.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from timing import report, scratch, seconds

from large_pages import DOORS, HITS, PEOPLE, add_many_hits

from fanlight.core.checks import Check
from fanlight.core.hub_settings import FROM_HUB, as_text, tag_of, value_of
from fanlight.core.settings import Settings
from fanlight.gallery import consent
from fanlight.hub import invitations
from fanlight.store import accounts, doors
from fanlight.store.database import Store
from fanlight.store.state import RunningSettings
from postgres import Server, move, open_store
from services import PASSWORD, Process, Visitor, free_port
from support import Cli

TIMES = 9
CHECKS = ("Camera", "Frames", "Delay", "Heat", "Power", "Gallery", "Disk", "Clock", "Hits waiting")


def fill(data, server, hits):
    running = RunningSettings(tag_of({}), {name: as_text(value_of(Settings(), name)) for name in FROM_HUB}, [], [])
    health = [Check(name, True, "A line of about the usual length, with a figure or two.") for name in CHECKS]
    said = doors.DoorReport("0.1.0", 0, PEOPLE, False, health, PEOPLE, ["everyone"], False, None, True, running)
    with Store(data) as store, store.writing():
        for number in range(PEOPLE):
            consent.add(store, consent.NewPerson(str(number), "made up", f"Person {number}"))
        accounts.add(store, "admin", "admin", PASSWORD)
        for name in (f"door {number}" for number in range(DOORS)):
            invitations.invite(store, name, [], "http://localhost", Settings().page)
            own = replace(said, page=f"https://{name}")  # no two reports are the same
            door = replace(doors.require(store, name), machine="made up", report=own, last_contact=time.time())
            doors.save(store, replace(door, groups_sent={"everyone": time.time()}))
    move(data, server.new_database())
    with open_store(data) as store:
        add_many_hits(store, PEOPLE, hits)
        store.db.execute("analyze")
        return [door.uid for door in doors.listing(store)]


def cpu_seconds(pids):
    """The first figure of a thread's `schedstat` is the nanoseconds for which it has run."""
    threads = [file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


def time_pages(hub, store, uids):
    def least(action):
        taken = []
        for each in range(TIMES):
            backends = store.db.column("select pid from pg_stat_activity where backend_type = 'client backend'")
            before = cpu_seconds(pids := [hub.child.pid, *backends])
            wall = seconds(lambda each=each: action(each).raise_for_status())
            taken.append((wall, cpu_seconds(pids) - before))
        return dict(
            zip(("ms", "cpu_ms"), (round(1000 * min(times)) for times in zip(*taken, strict=True)), strict=True)
        )

    with Visitor(hub.url) as admin:
        admin.sign_in("admin")
        door = f"/doors/{uids[0]}"
        paths = ["/", "/metrics", "/doors", "/doors?q=77", "/doors/settings", "/api/v1/doors", "/people/new"]
        for path in [*paths, door, f"{door}/settings", f"{door}/people", f"{door}/people.csv"]:
            report(test="page", path=path.replace(uids[0], "UID"), **least(lambda _, path=path: admin.get(path)))
        report(test="rename", **least(lambda each: admin.submit(f"/doors/{uids[each]}/rename", name=f"new {each}")))
        report(test="revoke", **least(lambda each: admin.submit(f"/doors/{uids[each]}/revoke")))


if __name__ == "__main__":
    share = float(sys.argv[1]) if sys.argv[1:] else 1
    options = {"shared_buffers": "2GB", "max_wal_size": "4GB", "max_parallel_workers_per_gather": 0}
    with scratch() as root, Server(free_port(), **options) as server:
        uids = fill(data := root / "hub", server, round(HITS * share))
        with Process(Cli(data), "hub", "--port", 0) as hub, open_store(data) as store:
            time_pages(hub, store, uids)
