"""Each page of a hub on PostgreSQL with 50,000 people, 1,000 doors and 5 million hits; and an erasure while doors call.

Give a share, such as 0.1, for a smaller hub.
"""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from timing import report, scratch, seconds

from pages import time_pages

from crowds import add_people, record
from fanlight.core.settings import Settings
from fanlight.gallery.matchers import Default
from fanlight.hub import invitations
from fanlight.store import accounts, people, retention_clock
from fanlight.store.database import Store
from fanlight.sync.client import Client
from postgres import Server, move, open_store
from services import PASSWORD, Process, Visitor, free_port, join
from support import Cli

PEOPLE, HITS, DOORS, DAYS = 50_000, 5_000_000, 1000, 25
HUB_PAGES = (
    *("/doors", "/doors/settings", "/api/v1/doors", "/hits?door=door 7", "/hits?door=door 777&person=777"),
    *("/audit", "/classes", "/onsite", "/registers", "/reports", "/people/attention", "/api/v1/counts"),
)
ADD_HITS = """
    insert into hits (id, person, time, score, lived, sequence, door)
    select md5(number::text), (number % :people)::text, :now - age, 0.6, :lived - age, number,
        'door ' || number % :doors
    from (select number, (:hits - number) * :step as age from generate_series(1, :hits::int) as number) as made"""
ADD_COUNTS = """
    insert into counts (quarter_hour, door, named, strangers, sent)
    select floor(time / 900), door, count(*), 1, true from hits group by 1, 2"""


def add_many_hits(store, count, hits):
    """Hits of the first `count` people, spread over the doors and days, with their counts."""
    sizes = {"people": count, "doors": DOORS, "hits": hits, "step": DAYS * 86_400 / hits}
    store.db.execute(ADD_HITS, sizes | {"now": time.time(), "lived": retention_clock.tick(store)})
    store.db.execute(ADD_COUNTS)


def fill(data, server, count, hits):
    with Store(data) as store:
        for start in range(0, count, 10_000):
            add_people(store, [str(number) for number in range(start, min(start + 10_000, count))])
        add_people(store, ["porter"], groups=("lodge",))
        accounts.add(store, "admin", "admin", PASSWORD)
        with store.writing():
            for number in range(DOORS):
                invitations.invite(store, f"door {number}", [], "http://localhost", Settings().page)
    move(data, server.new_database())
    with open_store(data) as store:
        add_many_hits(store, count, hits)
        store.db.execute("insert into thumbnails select id, 'made up' from hits order by time desc limit 10000")
        store.db.execute("analyze")


def time_erasures(data, folder, url):
    """A door sends a hit and asks for changes, over and over: first by itself, then while people are erased."""
    with Client(join(data, folder, url, "lodge", ["lodge"])) as client, open_store(data) as hub, Visitor(url) as admin:

        def call(door):
            record(door, "porter")
            return seconds(lambda: (client.send_hits(door), client.take_gallery(door, Default())))

        def erase(uid):
            return seconds(lambda: admin.submit(f"/people/{uid}/erase").raise_for_status())

        admin.sign_in("admin")
        with Store(folder) as door, ThreadPoolExecutor(1) as pool:
            client.take_gallery(door, Default())
            alone, meanwhile = [call(door) for _ in range(50)], []
            erasures = [pool.submit(erase, people.require(hub, str(number)).uid) for number in range(100, 110)]
            while not erasures[-1].done():
                meanwhile.append(call(door))
    report(
        test="erasure",
        slowest_ms=round(1000 * max(erasure.result() for erasure in erasures)),
        door_alone_ms=[round(1000 * pick(alone)) for pick in (statistics.median, max)],
        door_meanwhile_ms=[round(1000 * pick(meanwhile)) for pick in (statistics.median, max)],
    )


if __name__ == "__main__":
    share = float(sys.argv[1]) if sys.argv[1:] else 1
    with scratch() as root, Server(free_port(), shared_buffers="2GB", max_wal_size="4GB") as server:
        fill(data := root / "hub", server, round(PEOPLE * share), round(HITS * share))
        with Process(Cli(data), "hub", "--port", 0) as hub:
            time_pages("hub on PostgreSQL", hub.url, HUB_PAGES)
            time_erasures(data, root / "lodge", hub.url)
