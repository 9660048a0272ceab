"""A week at a college, through real doors' stores, HTTP and a USB stick, against a plain reference."""

import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import register_reference as reference
from college import HEADER, College, StillClock
from crowds import add_people, record
from fanlight.agent.watch_log import WatchLog
from fanlight.attendance import places
from fanlight.core.clock import use_timezone
from fanlight.core.settings import Settings
from fanlight.core.settings_sources import load_settings
from fanlight.gallery import corrections
from fanlight.gallery.matchers import Default
from fanlight.hub import stick as hub_stick
from fanlight.hub.hub import Hub
from fanlight.store import hit_search
from fanlight.store.database import Store
from fanlight.sync import link
from fanlight.sync import stick as door_stick
from fanlight.sync.client import Client
from fanlight_web.server import serve
from postgres import on_both_databases, open_store
from services import join

LONDON = ZoneInfo("Europe/London")
DAYS = [date(2027, 3, day) for day in (25, 26, 29, 30, 31)]  # the clocks go forward on Sunday the 28th
OFFLINE, STICK_DAYS = DAYS[1:3], (DAYS[1], DAYS[4])
NAMED, REFUSER = [f"s{number}" for number in range(11)], "refuser"
CLASSES = {"Maths": [*NAMED[:8], REFUSER], "Physics": [*NAMED[3:], REFUSER], "Art": NAMED[::2], "Lab": NAMED[1::2]}
PERIODS = [
    ("Maths", "Room 1", time(9), time(9, 30)),
    ("Physics", "Room 1", time(9, 30), time(10)),
    ("Art", "Studio", time(10, 10), time(10, 40)),
    ("Lab", "Lab", time(10, 10), time(10, 40)),
]
DOORS = {"front": ("Room 1", "in"), "back": ("Room 1", "in"), "exit": ("Room 1", "out"), "studio": ("Studio", "in")}
DOORS["lab"] = ("Lab", "in")  # it syncs by stick, and has its place from the hub


def at(day, hour):
    return datetime.combine(day, hour, LONDON)


LESSONS = [reference.Period(name, place, at(day, a), at(day, b)) for day in DAYS for name, place, a, b in PERIODS]
BLIND = {"back": (at(DAYS[3], time(9, 40)), at(DAYS[3], time(9, 50)))}


def planned_walks(day, rng):
    """In order of time: when, who, at which door, and how."""
    walks = []
    for lesson in (each for each in LESSONS if each.start.date() == day):
        ways_in = [door for door, position in DOORS.items() if position == (lesson.place, "in")]
        for person in NAMED:
            chance = 0.7 if person in CLASSES[lesson.name] and lesson.name != "Physics" else 0.25
            if rng.random() < chance:
                minutes = rng.choice([rng.uniform(-20, 28), rng.uniform(-5, 8), 5, -15])
                how = rng.choices(["through", "past", "photo"], [12, 1, 1])[0]
                walks.append((lesson.start + timedelta(minutes=minutes), person, rng.choice(ways_in), how))
            if lesson.place == "Room 1" and rng.random() < 0.25:
                walks.append((lesson.start + timedelta(minutes=rng.uniform(-6, 10)), person, "exit", "through"))
    return sorted(
        each for each in walks if each[2] not in BLIND or not BLIND[each[2]][0] <= each[0] <= BLIND[each[2]][1]
    )


class Week:
    """Runs the product, and keeps beside it the few facts that the reference needs."""

    def __init__(self, folder, opened):
        self.folder, self.rng, self.clock = folder, random.Random(15), StillClock(at(DAYS[0], time(7)).timestamp())
        self.settings, self.sticks = replace(load_settings(folder / "college"), timezone="Europe/London"), count()
        url = opened.enter_context(serve(Hub(folder / "college", self.settings, self.clock), 0)).url
        self.hub = College(opened.enter_context(open_store(folder / "college", self.clock)), self.settings)
        add_people(self.hub.store, NAMED)
        self.hub.members("Class,ID\n" + "".join(f"{name},{each}\n" for name in CLASSES for each in CLASSES[name]))
        rows = (f"{name},{place},Mon-Fri,{a},{b},{DAYS[0]},{DAYS[-1]}\n" for name, place, a, b in PERIODS)
        self.hub.timetable(HEADER + "".join(rows))
        self.doors, self.clients = {}, {}
        for name, (place, direction) in DOORS.items():
            join(folder / "college", folder / name, url, name)
            self.doors[name] = store = opened.enter_context(Store(folder / name, self.clock))
            self.clients[name] = opened.enter_context(Client(link.require(folder / name)))
            self.clients[name].take_gallery(store, Default())
            places.note_own(store, Settings() if name == "lab" else Settings(place=place.upper(), direction=direction))
        places.set_at_hub(self.hub.store, "lab", "Lab", "in")
        self.logs = {name: WatchLog(lambda name=name: self.is_watching(name)) for name in DOORS}
        self.unsent, self.walks = {name: [] for name in DOORS}, []
        self.synced_to, self.by_staff = dict.fromkeys(DOORS, 0), {each: {} for each in [*NAMED, REFUSER]}
        self.outcomes = Counter()

    def is_watching(self, door):
        return door not in BLIND or not BLIND[door][0].timestamp() <= self.clock.time <= BLIND[door][1].timestamp()

    def morning(self, day):
        walks = planned_walks(day, self.rng)
        for second in range(int(at(day, time(8, 35)).timestamp()), int(at(day, time(10, 45)).timestamp()), 10):
            self.clock.time = second
            for name, log in self.logs.items():
                log(self.doors[name])
            while walks and walks[0][0].timestamp() <= second:
                self.walk(*walks.pop(0))
            if second % 1800 == 0:
                self.sync(day)
                self.hub.lesson("Maths", f"{day:%m-%d}")  # a teacher looks, so marks are worked out bit by bit

    def walk(self, when, person, door, how):
        passage = {"held_for": person} if how == "photo" else {"entered": how == "through"}
        record(self.doors[door], None if how == "photo" else person, when.timestamp(), thumbnail=None, **passage)
        if how != "past":
            self.unsent[door].append((person, reference.Walk(when, *DOORS[door], held=how == "photo")))

    def sync(self, day, stick=False):
        for name, store in self.doors.items():
            if name == "lab" and stick:
                door_stick.export_hits(store, path := self.folder / f"stick-{next(self.sticks)}", [])
                hub_stick.import_hits(self.hub.store, path, self.settings)
            elif name == "lab" or (name == "studio" and day in OFFLINE):
                continue
            else:
                self.clients[name].send_hits(store)
            self.walks += self.unsent[name]
            self.unsent[name], self.synced_to[name] = [], self.clock.time

    def withdraw_a_hit(self, store, door):
        """One that has marked someone at the day's first lesson in Room 1, so that it shows."""
        seen = {line.seat.camera.seen_at for line in self.hub.lines("Maths").values() if line.seat.camera}
        hit = next(
            each for each in hit_search.find(store, hit_search.HitFilter()) if each.time in seen and each.door == door
        )
        corrections.reject(store, hit.id, [])
        self.walks = [(who, walk) for who, walk in self.walks if (who, walk.time.timestamp()) != (hit.person, hit.time)]

    def mark_by_hand(self):
        for _ in range(8):
            lesson = self.rng.choice([each for each in LESSONS if each.start.timestamp() < self.clock.time])
            person = self.rng.choice(CLASSES[lesson.name])
            self.by_staff[person][lesson] = mark = self.rng.choice(["present", "late", "absent", "excused", None])
            self.hub.mark(lesson.name, f"{lesson.start:%m-%d %H:%M}", person, mark)

    def expected(self, lesson, person):
        walks = [walk for who, walk in self.walks if who == person]
        timetable = [each for each in LESSONS if person in CLASSES[each.name]]
        if (mark := reference.mark(lesson, walks, timetable, self.by_staff[person])) != "unmarked":
            return mark, None
        ways_in = [door for door, position in DOORS.items() if position == (lesson.place, "in")]
        unsynced = any(self.synced_to[door] < lesson.end.timestamp() for door in ways_in)
        blind = [BLIND[door] for door in ways_in if door in BLIND]
        return mark, reference.reason(lesson, walks, person != REFUSER, unsynced, blind)

    def check(self):
        for lesson in (each for each in LESSONS if each.end.timestamp() < self.clock.time):
            lines = self.hub.lines(lesson.name, f"{lesson.start:%m-%d %H:%M}")
            expected = {person: self.expected(lesson, person) for person in CLASSES[lesson.name]}
            assert {person: (line.mark, line.reason) for person, line in lines.items()} == expected, lesson
            unmarked = sum(mark == "unmarked" for mark, _ in expected.values())
            assert self.hub.lesson(lesson.name, f"{lesson.start:%m-%d %H:%M}").unmarked == unmarked
            self.outcomes.update(
                line.why if line.why.startswith("stay") else line.reason or line.mark for line in lines.values()
            )


@on_both_databases
def test_every_mark_of_a_week_equals_the_reference(folder):
    use_timezone("Asia/Tokyo")  # the machine's, which must not matter
    with ExitStack() as opened:
        week = Week(folder.parent, opened)
        for day in DAYS:
            week.morning(day)
            week.sync(day, stick=day in STICK_DAYS)
            week.check()
            if day == DAYS[2]:
                week.withdraw_a_hit(week.hub.store, "front")
            if day == DAYS[3]:
                week.withdraw_a_hit(week.doors["back"], "")
            week.mark_by_hand()
            week.clock.time += 3600
            week.sync(day)
            week.check()
    assert set(week.outcomes) == {
        *("present", "late", "absent", "excused", "stayed from the lesson before", "not seen", "held for review"),
        *("no face on record", "the door has not synced yet", "the door was not watching"),
    }
