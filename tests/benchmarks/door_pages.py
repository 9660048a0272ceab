"""The pages about doors, at a hub on PostgreSQL with 1,000 doors that have reported, 50,000 people and 5 million hits.

Give a share, such as 0.1, for fewer hits. Each time is the least of several, since other work can only add to it.
"""

import sys
import time
from dataclasses import replace

from timing import report, scratch, seconds

from large_pages import ADD_COUNTS, ADD_HITS, DAYS, DOORS, HITS, PEOPLE

from fanlight.core.checks import Check
from fanlight.core.hub_settings import FROM_HUB, as_text, tag_of, value_of
from fanlight.core.settings import Settings
from fanlight.gallery import consent
from fanlight.hub import invitations
from fanlight.store import accounts, doors, retention_clock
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
        sizes = {"people": PEOPLE, "doors": DOORS, "hits": hits, "step": DAYS * 86_400 / hits}
        store.db.execute(ADD_HITS, sizes | {"now": time.time(), "lived": retention_clock.tick(store)})
        store.db.execute(ADD_COUNTS)
        store.db.execute("analyze")
        return doors.require(store, "door 7").uid


def time_pages(url, uid):
    def least(action):
        return round(1000 * min(seconds(lambda each=each: action(each).raise_for_status()) for each in range(TIMES)))

    with Visitor(url) as admin:
        admin.sign_in("admin")
        door = f"/doors/{uid}"
        paths = ["/", "/metrics", "/doors", "/doors?q=77", "/doors/settings", "/api/v1/doors", "/people/new"]
        for path in [*paths, door, f"{door}/settings", f"{door}/people", f"{door}/people.csv"]:
            report(test="page", path=path.replace(uid, "UID"), ms=least(lambda _, path=path: admin.get(path)))
        report(test="rename", ms=least(lambda each: admin.submit(f"{door}/rename", name=f"renamed {each}")))
        report(test="revoke", ms=least(lambda _: admin.submit(f"{door}/revoke")))


if __name__ == "__main__":
    share = float(sys.argv[1]) if sys.argv[1:] else 1
    with scratch() as root, Server(free_port(), shared_buffers="2GB", max_wal_size="4GB") as server:
        uid = fill(data := root / "hub", server, round(HITS * share))
        with Process(Cli(data), "hub", "--port", 0) as hub:
            time_pages(hub.url, uid)
