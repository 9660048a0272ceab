"""The office's commands, forms and API calls, once each, at hubs of 500 and 5,000 students with a term of marks.

A command's time includes its start. A request's is that of the server and the client together.
"""

import re
import shlex
from datetime import timedelta

from timing import cost, report, scratch

from registers import FIRST, LAST, build, cpu

from college import HEADER
from crowds import crop, record
from fanlight.core.settings import Settings
from fanlight.hub.hub import Hub
from fanlight.store import accounts, classes, doors, people, uploads
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import PASSWORD, Visitor
from support import FANLIGHT

SIZES = 500, 5000
NEXT_WEEK = LAST + timedelta(1), LAST + timedelta(7)
CLASS_LIST = "Class,ID\n" + "".join(f"Chess,{person}\n" for person in range(100, 125))
TIMETABLE = HEADER + "Chess,Room 1,Mon-Fri,17:00,18:00,{},{}\n".format(*NEXT_WEEK)


def commands(folder, held, ids):
    (folder / "classes.csv").write_text(CLASS_LIST)
    (folder / "timetable.csv").write_text(TIMETABLE)
    return (
        *("accounts role tutor teacher", "classes list", "classes members C2-7", "classes add Choir 200 201"),
        *("classes remove Choir 201", "classes teachers Choir tutor", f"classes import {folder}/classes.csv"),
        *(f"timetable import {folder}/timetable.csv", "timetable list"),
        "timetable cancel Chess --since {} --until {}".format(*NEXT_WEEK),
        "timetable daily Choir --term-start {} --term-end {}".format(*NEXT_WEEK),
        *("classes delete Choir --yes", "register C2-7", "mark C2-7 absent --rest", "onsite"),
        *(f"report below --since {FIRST}", f"hits picture {held[0]} --out {folder}/held.jpg"),
        *(f"hits confirm {held[0]}", f"hits reject {held[1]}", "people attention", "people review"),
        *(f"people apart {ids[0]} {ids[1]}", f"people merge {ids[2]} {ids[3]} --yes"),
        *(f"people withdraw {ids[4]}", f"people consent {ids[4]} signed"),
        *("wordings set signed yes", "wordings list", "wordings forget signed", "hub doors set looks_per_second=6"),
        *("hub doors settings", "hub doors rename 'Room 3' Lab", "hub doors people Lab", "hub doors remove Lab"),
    )


def requests(admin, store, held, ids):
    """Yields each request's name and a function that makes it. A later one may rest on an earlier one's result."""
    uids = [people.require(store, person).uid for person in ids[-10:-5]]
    door, one_class = f"/doors/{doors.require(store, 'Room 4').uid}", f"/classes/{classes.id_of('C2-7')}"
    api = ("onsite", "openapi.json", "classes", "lessons", "register?class=C2-7", "reports/below", "reports/below.csv")
    for path in ("/audit", "/review", "/people/attention", "/people/import", "/reports/below.xlsx"):
        yield path, lambda path=path: admin.get(path)
    for path in api:
        yield f"/api/v1/{path}", lambda path=path: admin.get(f"/api/v1/{path}")
    yield "a class", lambda: admin.get(one_class)
    yield "add to a class", lambda: admin.submit(one_class, add="405")
    for kind, text in (("list", CLASS_LIST), ("timetable", TIMETABLE)):
        file = {"file": ("new.csv", text.replace("Chess", "Drama"))}
        yield f"import a {kind}", lambda kind=kind, file=file: admin.submit(f"/classes/import/{kind}", file, apply="on")
    yield "confirm a hit", lambda: admin.submit(f"/review/{held[2]}/confirm")
    yield "reject a hit", lambda: admin.submit(f"/review/{held[3]}/reject")
    yield "keep apart", lambda: admin.submit(f"/people/{uids[0]}/apart", other=uids[1])
    yield "merge", lambda: admin.submit(f"/people/{uids[2]}/merge", other=uids[3])
    yield "withdraw", lambda: admin.submit(f"/people/{uids[4]}/withdraw")
    yield "new consent", lambda: admin.submit(f"/people/{uids[4]}/consent", consent="signed", agreed="on")
    yield "a door's groups", lambda: admin.submit(f"{door}/groups", groups="everyone")
    yield "a role", lambda: admin.submit("/accounts/role", account="tutor", role="viewer")
    yield "remove an account", lambda: admin.submit("/accounts/remove", name="tutor")

    rows = "".join(f"{person},Student {person},yes\n" for person in ids)
    roster = {"roster": ("all.csv", f"ID,Name,Consent\n{rows}")}
    yield "upload a roster", lambda: admin.submit("/people/import", roster)
    upload = f"/people/import/{uploads.listing(store)[0].uid}"
    shown = re.search(r'name="shown" value="(.+?)"', admin.get(upload).text)[1]
    for part in ("progress", "everything.csv"):
        yield f"an import's {part}", lambda part=part: admin.get(f"{upload}/{part}")
    yield "confirm an import", lambda: admin.submit(f"{upload}/confirm", shown=shown)
    yield "discard an import", lambda: admin.submit(f"{upload}/discard")


def cpu_ms(students):
    with scratch() as folder, Store(data := folder / "hub") as store:
        build(store, students)
        accounts.add(store, "tutor", "viewer", PASSWORD)
        ids = [str(number) for number in range(students)]  # the last of whom have agreed
        for person in ids[-14:-10]:
            record(store, None, held_for=person, thumbnail=crop())
        held = store.db.column("select id from hits where held")
        took = {}
        for command in commands(folder, held, ids[-5:]):
            name = re.match(r"(hub )?[a-z]+( [a-z]+)?", command)[0]
            took[name] = cost(data, *FANLIGHT, *shlex.split(command))["cpu_s"]
        with serve(Hub(data, Settings()), 0) as site, Visitor(site.url) as admin:
            admin.sign_in("admin")
            for name, request in requests(admin, store, held, ids):
                took[name] = cpu(lambda request=request: request().raise_for_status())
    return {name: round(1000 * each) for name, each in took.items()}


if __name__ == "__main__":
    small, large = map(cpu_ms, SIZES)
    for name in small:
        report(test=name, students=SIZES, cpu_ms=(small[name], large[name]))
