"""Registers and reports at a hub of 20,000 students and 800 rooms, with a term of 5 million marks.

Give a folder to keep the made-up college in, and to use it again.
"""

import random
import secrets
import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path

from timing import cost, report, scratch

from college import HEADER, College
from crowds import SetClock, add_people
from fanlight.attendance import marking
from fanlight.core.clock import DAY
from fanlight.core.settings import Settings
from fanlight.hub import invitations
from fanlight.hub.hub import Hub
from fanlight.store import accounts, classes, hits, lessons, retention_clock
from fanlight.store.classes import to_number
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import PASSWORD, Visitor
from support import FANLIGHT

STUDENTS, CLASS_SIZE, PERIODS, DAYS, TIMES = 20_000, 25, 5, 51, 3
FIRST, LAST = date.today() - timedelta(DAYS - 1), date.today()
# Of a hundred seats: 8 absent, 2 excused, 8 late, and the rest present. Staff gave the first ten.
MARKS = """
    insert into marks (member, starts, mark, marked_by, marked_at, camera, seen_at, stayed)
    select member, starts, case when die < 8 then 'absent' when die < 10 then 'excused' else camera end,
        case when die < 10 then 'a teacher on the page' end, case when die < 10 then 1.8e9 end,
        case when die >= 10 then camera end, case when die >= 10 then 1.8e9 end, false
    from (
        select member, starts, die, case when die < 18 then 'late' else 'present' end as camera from (
            select member, starts, (member % 1000003) * (starts % 999983) % 997 % 100 as die
            from class_members join lessons using (class_id) where starts < ?
        ) as dice
    ) as seats order by starts
"""


def cpu(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def build(store, students=STUDENTS):
    """Today's marks are made from hits. Those of earlier days are written straight into the table."""
    college, ids, rng = College(store, Settings()), [str(number) for number in range(students)], random.Random(1)
    rooms, refusers = students // CLASS_SIZE, students // 10
    add_people(store, ids[refusers:])
    accounts.add(store, "admin", "admin", PASSWORD)
    for room in range(rooms):
        invitations.invite(store, f"Room {room}", [], "http://localhost", Settings().page)
    seats = [
        (period, at // CLASS_SIZE, person)
        for period in range(PERIODS)
        for at, person in enumerate(rng.sample(ids, students))
    ]
    members = "Class,ID\n" + "".join(f"C{period}-{room},{person}\n" for period, room, person in seats)
    timetable = HEADER + "".join(
        f"C{period}-{room},Room {room},Mon-Sun,{period:02}:00,{period:02}:50,{FIRST},{LAST}\n"
        for period in range(PERIODS)
        for room in range(rooms)
    )
    took = {"class list": cpu(lambda: college.members(members)), "timetable": cpu(lambda: college.timetable(timetable))}
    today = datetime.combine(LAST, datetime.min.time())
    store.db.execute(MARKS, [to_number(today)])
    lessons.recount(store, lessons.Filter())
    now = retention_clock.tick(store)
    made = [
        hits.Hit(secrets.token_hex(16), person, today.timestamp() + 3600 * period + 60, 0.6, now, door=f"Room {room}")
        for period, room, person in seats
        if int(person) >= refusers
    ]
    hits.save(store, made)
    rate = len(made) / cpu(lambda: marking.catch_up(store, Settings()))
    took["class list again"] = cpu(lambda: college.members(members))
    took["timetable again"] = cpu(lambda: college.timetable(timetable))
    report(
        test="imports", cpu_s={name: round(each, 1) for name, each in took.items()}, hits_marked_a_second=round(rate)
    )


def time_pages(data):
    """In CPU time, of the server and the client together: the slowest of a few tries."""
    lesson = f"/registers/{classes.id_of('C2-7')}/{LAST:%Y%m%d}0200"
    reports = (
        *("below", "below?percent=100&after=19000", f"below?since={LAST - timedelta(7)}", "below?class=C2-7"),
        *("unseen", "unseen?days=1", "unfinished", "class?class=C2-7", f"class?class=C2-7&since={FIRST}&until={LAST}"),
        *("student?person=7777", "marks", "marks?person=7777", f"marks?since={LAST}"),
    )
    with serve(Hub(data, Settings(), clock := SetClock(data)), 0) as site, Visitor(site.url) as admin:
        admin.sign_in("admin")
        actions = {
            "register": lambda: admin.get(lesson),
            "a tap": lambda: admin.submit("/api/v1/register?class=C2-7", rest="true", mark="absent"),
        }
        for path in ("/registers", "/classes", "/onsite", *(f"/reports/{each}" for each in reports)):
            actions[path] = lambda path=path: admin.get(path)
        for name, action in actions.items():
            took = max(cpu(lambda action=action: action().raise_for_status()) for _ in range(TIMES))
            report(test="page", page=name, cpu_ms=round(1000 * took))
        clock.passed = 7 * DAY
        admin.sign_in("admin")
        took = cpu(lambda: admin.get("/reports/unseen").raise_for_status())
        report(test="page", page="/reports/unseen, in a holiday", cpu_ms=round(1000 * took))


def time_commands(data, out):
    report(test="register", **cost(data, *FANLIGHT, "register", "C2-7"))
    for form, since in (("csv", LAST), ("xlsx", LAST), ("xlsx", LAST - timedelta(11)), ("csv", FIRST)):
        file = out / f"{since}.{form}"
        figures = cost(data, *FANLIGHT, "report", "marks", "--since", since, "--out", file)
        report(test="export", form=form, rows=STUDENTS * PERIODS * ((LAST - since).days + 1), **figures)
        file.unlink()


if __name__ == "__main__":
    with scratch() as folder:
        data = Path(sys.argv[1]) if sys.argv[1:] else folder / "hub"
        with Store(data) as store:
            if not lessons.any_on_record(store):
                build(store)
            report(test="college", marks=store.db.count("marks"), lessons=store.db.count("lessons"))
        time_pages(data)
        time_commands(data, folder)
