"""A small college whose clock the test sets."""

from datetime import date, datetime

from crowds import add_people, record
from fanlight.attendance import marking, registers, scheduling
from fanlight.attendance.class_import import import_list
from fanlight.attendance.class_lists import read_class_list
from fanlight.attendance.timetable import Term
from fanlight.attendance.timetable_files import read_timetable
from fanlight.attendance.upkeep import bring_up_to_date
from fanlight.core.clock import Clock
from fanlight.core.settings import Settings
from fanlight.gallery.consent import add_without_consent
from fanlight.store import classes, people

MEMBERS = "Class,ID,Name\nMaths,ann,Ann\nMaths,bo,Bo\nMaths,cy,Cy\nMaths,di,Di Refuser\nArt,ann,Ann\nArt,bo,Bo\n"
HEADER = "Class,Place,Day,Start,End,Term start,Term end\n"
MATHS = "Maths,Room 1,Mon,09:00,10:00,2027-03-01,2027-03-29\n"
ART = "Art,Room 1,Mon,10:00,11:00,2027-03-01,2027-03-29\n"


def moment(text):
    """A local time in 2027, such as "03-01 09:00"."""
    return datetime.fromisoformat(f"2027-{text}").timestamp()


class StillClock(Clock):
    """It moves only when it is set."""

    trusted = True

    def __init__(self, time):
        super().__init__()
        self.time = time

    def now(self):
        return self.time

    def uptime(self):
        return self.time - 1.7e9

    def hear(self, true_time):
        pass


class College:
    """What staff do with a store's registers."""

    def __init__(self, store, settings=None):
        self.store, self.settings = store, settings or Settings(place="Room 1")

    def with_classes(self, timetable=MATHS + ART):
        """Ann, Bo and Cy can be named. Di has refused."""
        add_people(self.store, ["ann", "bo", "cy"])
        self.members(MEMBERS)
        self.timetable(HEADER + timetable)
        return self

    def at(self, text):
        self.store.clock.time = moment(text)
        return self

    def members(self, text, **options):
        return import_list(self.store, read_class_list(text.encode(), "list"), add_without_consent, **options)

    def timetable(self, text, **options):
        given = read_timetable(text.encode(), "timetable", Term(), date.fromtimestamp(self.store.clock.now()))
        return scheduling.import_timetable(self.store, self.settings, given, **options)

    def walk(self, person, text, **more):
        record(self.at(text).store, person, settings=self.settings, thumbnail=None, **more)

    def lesson(self, name, text):
        bring_up_to_date(self.store, self.settings)
        return registers.lesson_at(
            self.store, self.settings, classes.require(self.store, name), text and f"2027-{text}"
        )

    def lines(self, name, text=None):
        found = registers.of_lesson(self.store, self.settings, self.lesson(name, text))
        return {line.seat.person: line for line in found.lines}

    def marks(self, name, text=None):
        """Of those who are marked."""
        return {person: line.mark for person, line in self.lines(name, text).items() if line.seat.mark}

    def mark(self, name, text, person, mark):
        uid = people.require(self.store, person).uid
        marking.mark_by_hand(self.store, self.settings, self.lesson(name, text), [uid], mark)
