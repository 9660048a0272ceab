"""The demo's classes: a lesson that has just begun, one that follows it, and a made-up fortnight for the reports."""

import random
from dataclasses import replace
from datetime import timedelta

from fanlight.attendance import scheduling
from fanlight.attendance.class_import import import_list
from fanlight.attendance.class_lists import ListedClass, ListedStudent
from fanlight.attendance.coverage import SLACK
from fanlight.attendance.timetable import PlannedLesson, Timetable
from fanlight.core.clock import local_time
from fanlight.core.labels import MARKS
from fanlight.core.settings import Settings
from fanlight.gallery.consent import add_without_consent
from fanlight.store import door_places, lessons, marks
from fanlight.store.database import Store
from fanlight.store.door_places import Watch
from fanlight.store.marks import StaffMark

PLACE = "Room 101"
CLASSES = {"Maths": ("amber", "blue", "coral", "green", "grey", "plum"), "Art": ("amber", "coral", "grey", "plum")}
PAST_DAYS = 14
LENGTH = timedelta(hours=1)


def set_timetable(store: Store, settings: Settings) -> None:
    """Make the demo's classes and lessons, once the cast is enrolled.

    Grey coat has refused the camera, and is on the registers all the same.
    """
    listed = [
        ListedClass(name, students=[ListedStudent((f"{role.title()} coat",)) for role in roles])
        for name, roles in CLASSES.items()
    ]
    import_list(store, listed, add_without_consent)
    now, timetable = local_time(store.clock.now()).replace(second=0, microsecond=0), Timetable()
    for period, name in enumerate(CLASSES):
        for start in (now + period * LENGTH + timedelta(days=days) for days in range(-PAST_DAYS, 7)):
            timetable.cover(name, start.date(), start.date())
            timetable.add(PlannedLesson(name, start, start + LENGTH, (PLACE,)))
    scheduling.import_timetable(store, settings, timetable)
    # As if the door had been watching since before the lesson, and not only since the demo began.
    door_places.save_watches(store, [Watch("", (now - LENGTH).timestamp(), store.clock.now() + SLACK, "closed")])
    dice, past = random.Random(1), marks.seats(store, lessons.Filter(before=now))
    drawn = dice.choices(MARKS, (16, 2, 2, 1), k=len(past))
    made_up = (StaffMark(mark, "the demo", now.timestamp()) for mark in drawn)
    # The last is left unmarked, so that one register is unfinished.
    marks.save(store, [(seat, replace(seat, staff=mark)) for seat, mark in zip(past[:-1], made_up, strict=False)])
