"""Each page over HTTP, at a door and at a hub of 200 doors, with 10,000 people and a million hits."""

import datetime

from timing import report, scratch, seconds

from crowds import add_hits, add_people
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.hub import invitations
from fanlight.store import accounts, upkeep
from fanlight.store.database import Store
from services import PASSWORD, STAGED_DOOR, Process, Visitor
from support import Cli

PEOPLE, HITS, DOORS, TIMES = 10_000, 1_000_000, 200, 5


def time_pages(kind, url, own_pages):
    with Visitor(url) as admin:
        admin.sign_in("admin")
        day, (hit,) = datetime.date.today() - datetime.timedelta(20), admin.get("/api/v1/hits?limit=1").json()["hits"]
        (person,) = admin.get("/api/v1/people?q=4777&limit=1").json()["people"]
        paths = [
            *(
                "/",
                "/today",
                "/hits",
                "/review",
                "/hits?person=777",
                "/hits?person=4777",
                f"/hits?since={day}&until={day}",
            ),
            *(
                f"/hits/{hit['id']}.jpg",
                "/people",
                "/people?q=nobody",
                "/people?q=son 4777",
                "/people?after=9",
                f"/people/{person['uid']}",
            ),
            *("/accounts", "/api/v1/hits?limit=1000", "/metrics", *own_pages),
        ]
        slowest = {
            path: max(seconds(lambda path=path: admin.get(path).raise_for_status()) for _ in range(TIMES))
            for path in paths
        }
        worst = sorted(slowest, key=slowest.get, reverse=True)[:5]
        report(
            test="pages", at=kind, pages=len(paths), slowest_ms={path: round(1000 * slowest[path]) for path in worst}
        )
        photo = {"photos": ("new.jpg", to_jpeg(id_photo("teal"), 90))}
        forms = {
            "correct": lambda: admin.submit(f"/hits/{hit['id']}/reject"),
            "try": lambda: admin.submit("/people/try", photo),
            "enrol": lambda: admin.submit("/people/new", photo, name=kind, consent="made up", agreed="on"),
            "erase": lambda: admin.submit(
                f"/people/{admin.get(f'/api/v1/people?q={kind}').json()['people'][0]['uid']}/erase"
            ),
        }
        ms, page_after_ms = {}, {}
        for name, form in forms.items():
            ms[name] = round(1000 * seconds(lambda form=form: form().raise_for_status()))
            page_after_ms[name] = round(
                1000 * seconds(lambda: admin.get(f"/people/{person['uid']}").raise_for_status())
            )
        report(test="forms", at=kind, ms=ms, person_page_after_ms=page_after_ms)


if __name__ == "__main__":
    with scratch() as data, Store(data) as store:
        add_people(store, ids := [str(number) for number in range(PEOPLE)])
        add_hits(store, ids, HITS, thumbnails=10_000)
        accounts.add(store, "admin", "admin", PASSWORD)
        with Process(Cli(data), "--port", 0, program=STAGED_DOOR) as door:
            time_pages("door", door.url, ["/set-up"])
        for number in range(DOORS):
            invitations.invite(store, f"door {number}", [], "http://localhost", Settings().page)
        store.db.execute(f"update hits set door = 'door ' || (rowid % {DOORS})")
        upkeep.scrub_if_due(store)
        with Process(Cli(data), "hub", "--port", 0) as hub:
            time_pages(
                "hub", hub.url, ["/doors", "/hits?door=door 7", "/hits?door=door 7&person=777", "/hits?door=none"]
            )
