"""What a door writes down of its own watching."""

import time
from dataclasses import replace

from college import moment
from crowds import SetClock
from fanlight.agent.agent import Agent
from fanlight.agent.watch_log import WatchLog
from fanlight.attendance.coverage import Coverage
from fanlight.attendance.places import Places
from fanlight.core.settings import Settings
from fanlight.demo.stage import stage
from fanlight.store import door_places
from fanlight.store.database import Store
from first_release import data_folder
from services import running
from support import eventually


def why(store, since, until):
    return Coverage(store, Places(store, Settings()), [""], since, until).of_door("", since, until)


def test_a_running_door_stops_counting_as_watching_when_its_picture_goes_black(data):
    light = [1]
    with Store(data) as store, running(Agent(data, Settings()), lambda time: stage([], time) * light[0]):
        first = eventually(lambda: door_places.last_watch(store))
        light[0] = 0
        eventually(lambda: door_places.watches(store, [""], 0, first.since)[0].state == "closed")
        light[0] = 1
        eventually(lambda: door_places.last_watch(store).since > first.since)
    with Store(data) as store:
        assert door_places.last_watch(store).state == "closed"


def test_a_power_cut_ends_the_watch_at_its_last_saving(college):
    for since, until in (("09:00", "09:10"), ("09:12", "09:20")):
        log = WatchLog(lambda: True)
        for second in range(int(moment(f"03-01 {since}")), int(moment(f"03-01 {until}")) + 1, 10):
            college.store.clock.time = second
            log(college.store)
    spans = [("09:00", "09:10"), ("09:05", "09:15"), ("09:12", "09:30")]
    found = [why(college.store, *(moment(f"03-01 {end}") for end in span)) for span in spans]
    assert found == ["not seen", "the door was not watching", "not seen"]


def test_a_watch_that_began_before_the_clock_was_set_gets_its_true_start(tmp_path):
    clock, log = SetClock(tmp_path, is_set=False), WatchLog(lambda: True)
    clock.error = -86_400
    with Store(tmp_path / "data", clock) as store:
        for _ in range(12):
            log(store)
            clock.passed += 5
        assert door_places.last_watch(store) is None
        clock.error = 0
        clock.flag.touch()
        log(store)
        watch = door_places.last_watch(store)
        assert (watch.until - watch.since >= 60, watch.since > time.time() - 3600) == (True, True)


def test_of_the_time_before_an_upgrade_it_is_unknown(tmp_path):
    with Store(data_folder("door", tmp_path / "door").data) as store:
        (before,) = door_places.watches(store, [""], 0, time.time())
        door_places.save_watches(store, [replace(before, since=before.until, state="open")])
        assert why(store, before.until - 3600, before.until) == "it is unknown whether the door was watching"
