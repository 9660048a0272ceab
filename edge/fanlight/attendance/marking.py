"""Writes marks: the camera's, from the hits that have changed, and those of staff."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from fanlight.attendance.places import Places
from fanlight.attendance.rule import Crossing, camera_marks
from fanlight.core.clock import local_time
from fanlight.core.errors import RecordError
from fanlight.core.labels import Mark
from fanlight.core.settings import Settings
from fanlight.core.text import name_key
from fanlight.store import audit, crossings, lessons, marks, marks_due, outbox, retention_clock
from fanlight.store.database import Store
from fanlight.store.lessons import Lesson
from fanlight.store.marks import Seat, StaffMark
from fanlight.store.marks_due import MarksDue

BATCH = 500  # changes in a transaction, so that other writers do not wait long
MARGIN = timedelta(hours=12)  # around a day, for a lesson that passes midnight or that opens before it


def catch_up(store: Store, settings: Settings, batches: int = 2**62) -> bool:
    """Bring the camera's marks into line with the hits. Returns whether nothing is left to do."""
    for _ in range(batches):
        if not marks_due.waiting(store, 1):  # without taking a turn to write
            return True
        with store.writing():
            due, places = marks_due.waiting(store, BATCH), Places(store, settings)
            days = defaultdict[date, list[MarksDue]](list)
            for each in due:
                days[local_time(each.time).date()].append(each)
            marks_due.remove(store, [each.id for each in due])
            for day, changes in days.items():
                _mark_day(store, settings, places, datetime.combine(day, time()), changes)
    return not marks_due.waiting(store, 1)


def _mark_day(store: Store, settings: Settings, places: Places, day: datetime, changes: list[MarksDue]) -> None:
    uids, withdrawn = (
        {each.person for each in changes},
        {(each.person, each.time) for each in changes if each.withdrawn},
    )
    early = timedelta(minutes=settings.attendance.early_minutes)
    wanted = lessons.Filter(day - MARGIN, day + timedelta(days=1) + early)
    if not (found := marks.seats(store, wanted, uids)):
        return
    timetable = {lesson.key: lesson for lesson in lessons.of_people(store, wanted, uids) if lesson.end > day}
    seats, seen, on_record = defaultdict[str, list[Seat]](list), defaultdict[str, list[Crossing]](list), set()
    for seat in found:
        if seat.lesson_key in timetable:
            seats[seat.uid].append(seat)
    for hit in crossings.of_people(store, seats, (day - MARGIN).timestamp(), (wanted.before + MARGIN).timestamp()):
        on_record.add((hit.uid, hit.time))
        if hit.counts:
            at = places.of(hit.door, hit.time)
            seen[hit.uid].append(Crossing(hit.time, name_key(at.place), at.direction == "in", hit.held))
    changed, known = [], on_record | withdrawn
    for uid, own in seats.items():
        theirs = [timetable[seat.lesson_key] for seat in own]
        expired = [  # a mark outlives its hit, and goes on speaking for it
            Crossing(seat.camera.seen_at, name_key(lesson.places[0]), True, seat.camera.mark == "held")
            for seat, lesson in zip(own, theirs, strict=True)
            if seat.camera and lesson.places and (uid, seat.camera.seen_at) not in known
        ]
        missed = {seat.lesson_key for seat in own if seat.mark in ("absent", "excused")}
        history = sorted(seen[uid] + expired, key=lambda crossing: crossing.time)
        for seat, mark in zip(own, camera_marks(theirs, history, settings.attendance, missed), strict=True):
            if mark and mark.stayed and (start := seat.start.timestamp()) > store.clock.now():
                marks_due.add(store, [(seat.person, start)], due=start)  # they may yet leave
                mark = None
            if mark != seat.camera:
                changed.append((seat, replace(seat, camera=mark), timetable[seat.lesson_key]))
    _save(store, settings, changed)


def _save(store: Store, settings: Settings, changes: Sequence[tuple[Seat, Seat, Lesson]]) -> None:
    """Write each seat's new state, and tell the listeners if the site wants that and the mark itself has changed."""
    marks.save(store, [(old, new) for old, new, _ in changes])
    if not (settings.attendance.events and settings.listeners):
        return
    now = retention_clock.tick(store)
    for old, new, lesson in changes:
        if (old.mark, bool(old.staff)) != (new.mark, bool(new.staff)):
            event = {"id": secrets.token_hex(16), "person": new.uid, "time": store.clock.now(), "door": ""}
            details = {"class": lesson.class_name, "start": lesson.start.timestamp(), "mark": new.mark or "unmarked"}
            outbox.add(store, settings.listeners, "mark", event | details | {"by_staff": bool(new.staff)}, now)


def mark_by_hand(store: Store, settings: Settings, lesson: Lesson, uids: Collection[str], mark: Mark | None) -> None:
    """Mark members in the name of whoever is signed in. None takes such a mark back, and leaves the camera's."""
    with store.writing():
        now = store.clock.now()
        if mark not in ("excused", None) and local_time(now).date() < lesson.start.date():
            raise RecordError("That lesson is on a later day, so people can only be excused from it yet")
        seats = marks.seats(store, lessons.starting_at(lesson.start, [lesson.class_id]), uids)
        if len(seats) < len(set(uids)):
            raise RecordError(f"That person is not on this register of {lesson.class_name}")
        seats = [seat for seat in seats if (seat.staff and seat.staff.mark) != mark]
        staff = StaffMark(mark, audit.who(), now) if mark else None
        _save(store, settings, [(seat, replace(seat, staff=staff), lesson) for seat in seats])
        what = f"marked {mark}" if mark else "mark taken back"
        for seat in seats:
            audit.note(store, f"{what} for {lesson.class_name} at {lesson.start:%Y-%m-%d %H:%M}", seat.person)
        # Someone who was not there cannot have stayed on for the next lesson.
        marks_due.add(store, [(seat.person, lesson.start.timestamp()) for seat in seats if seat.camera])
