"""What goes wrong on a wall."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import cv2
import pytest

from crowds import SetClock, add_hits, passage, record
from fanlight.agent import frame_stats
from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.capture.source import Frame
from fanlight.core.clock import DAY
from fanlight.core.machine import Machine
from fanlight.core.settings import Settings
from fanlight.demo.stage import Walk, stage
from fanlight.store import upkeep
from fanlight.store.database import Store
from services import STAGED_DOOR, Process, Visitor, join, running
from support import Cli, eventually

HALL = stage([], 0)
KILLS = 50
WRITER = """
import os, signal, sys, time
from pathlib import Path
from crowds import passage
from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings

for line in sys.stdin:
    if not (child := os.fork()):
        agent = Agent(Path(sys.argv[1]), Settings())
        agent.recorder.report = lambda passage: os.write(1, f"{passage.time!r}\\n".encode())
        with agent.working():
            while True:
                agent.recorder.add(passage("blue"))
                time.sleep(0.0005)
    time.sleep(float(line))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
"""


def test_fifty_kills_at_random_moments_lose_no_reported_hit(data):
    """The agent's own start, recorder and upkeep, fed without pause. Each is forked, to save importing fifty times."""
    with Store(data) as store:
        store.db.execute("update people set from_hub = true")
    chance, tests = random.Random(0), str(Path(__file__).parents[1])
    moments = "".join(f"{chance.uniform(0, 0.4)}\n" for _ in range(KILLS))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([tests, *sys.path])}
    done = subprocess.run(
        [sys.executable, "-c", WRITER, data], input=moments, text=True, capture_output=True, env=environment
    )
    reported = set(map(float, done.stdout.split()))
    with Store(data) as store:
        assert store.db.rows("pragma integrity_check") == [("ok",)]
        assert len(reported) > KILLS, done.stderr
        assert reported <= set(store.db.column("select time from hits"))
        counted = store.db.value("select sum(named) from counts")
        assert {store.db.count(table) for table in ("hits", "outbox")} == {counted}


def test_a_killed_door_has_every_hit_that_it_printed(cli):
    with Process(cli, "--walks", "--no-web", "--json", program=STAGED_DOOR) as door:
        eventually(lambda: door.output.count("\n") >= 2)
        door.kill()
        printed = [json.loads(line)["person"] for line in door.output.splitlines()]
    assert len(cli.lines("hits", "list")) >= printed.count("blue") >= 2


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "none", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as file, pytest.raises(OSError, match="No space"):  # noqa: PT012
        while True:
            file.write(bytes(4096))


def test_a_full_disk_costs_old_sent_thumbnails_first_and_the_door_goes_on(data, small_disk):
    folder = shutil.copytree(data, small_disk / "data")
    agent = Agent(folder, Settings())
    with running(agent, lambda _: HALL) as found, agent.open() as store:
        eventually((folder / upkeep.RESERVE).exists)
        store.db.execute("update people set from_hub = true where id = 'plum'")
        unsent = add_hits(store, ["plum"], 20, thumbnails=20)
        sent = add_hits(store, ["blue"], 1500, thumbnails=1500)
        eventually(store.db.checkpoint)
        fill(small_disk)
        for _ in range(30):
            agent.recorder.add(passage("green"))
        eventually(lambda: len(found) == 30)
        kept = set(store.db.column("select hit from thumbnails"))
        assert (set(unsent) <= kept, sent[0] in kept, sent[-1] in kept, store.db.count("hits")) == (
            True,
            False,
            True,
            1550,
        )
        assert [check.name for check in agent.health(store) if "Nearly full" in check.text] == ["Disk"]


def test_a_door_starts_on_a_full_disk(data, small_disk, clip):
    cli = Cli(shutil.copytree(data, small_disk / "data"))
    cli("run", "--source", clip, "--no-web")
    fill(small_disk)
    assert [passage["person"] for passage in cli.lines("run", "--source", clip, "--port", 0)] == ["amber", None]
    assert len(cli.lines("hits", "list")) == 2


def test_a_door_starts_on_a_full_disk_with_a_damaged_database(data, small_disk, clip):
    cli = Cli(shutil.copytree(data, small_disk / "data"))
    cli("run", "--source", clip, "--no-web")
    with Store(cli.data) as store:
        add_hits(store, ["blue"], 2000, thumbnails=2000)
    (cli.data / "damaged").touch()
    fill(small_disk)
    assert [passage["person"] for passage in cli.lines("run", "--source", clip, "--no-web")] == ["amber", None]
    assert len(cli.lines("hits", "list", "--limit", 9999)) == 2002


def test_passages_wait_in_memory_while_none_can_be_stored(data):
    agent = Agent(data, Settings())
    with running(agent, lambda _: HALL) as found, agent.open() as store:
        store.db.execute("create trigger broken before insert on hits begin select raise(abort, 'I/O error'); end")
        agent.recorder.add(passage("green"))
        eventually(lambda: "cannot be stored" in (agent.stuck() or ""))
        assert agent.frame_stats.is_alive()
        store.db.execute("drop trigger broken")
        eventually(lambda: found and not agent.stuck())
        assert store.db.count("hits") == 1


def kept_after(store):
    upkeep.expire(store)
    return store.db.count("hits")


@pytest.mark.parametrize("jump", [-3650 * DAY, 45 * DAY, 3650 * DAY])
def test_a_clock_jump_purges_nothing_and_retention_goes_on(data, tmp_path, jump):
    with Store(data, clock := SetClock(tmp_path)) as store:
        record(store, "blue")
        clock.error, clock.passed = jump, 29 * DAY
        assert kept_after(store) == 1
        clock.passed = 31 * DAY
        assert kept_after(store) == 0


@pytest.mark.parametrize(
    ("days_off", "is_set", "kept"), [(31, True, 0), (29, True, 1), (31, False, 1), (9000, True, 1)]
)
def test_time_spent_off_counts_only_by_a_believable_clock(data, tmp_path, days_off, is_set, kept):
    with Store(data, clock := SetClock(tmp_path)) as store:
        clock.reboot(0, is_set=True)
        record(store, "blue")
        clock.reboot(days_off * DAY, is_set)
        assert kept_after(store) == kept


def looked_at(data, degrees, tmp_path):
    (tmp_path / "temp").write_text(f"{degrees}000\n")
    agent, times = Agent(data, Settings(), machine=Machine(tmp_path / "temp")), []

    class Camera(FakeCamera):
        def frames(self):
            with agent.open() as store:
                eventually(lambda: any(check.name == "Temperature" for check in agent.health(store)))
            yield from (
                Frame(index, index / 30, lambda index=index: times.append(index) or HALL) for index in range(300)
            )

    agent.run(Camera(None), print)
    return len(times)


def test_a_hot_door_looks_at_half_as_many_frames(data, tmp_path):
    assert (looked_at(data, 60, tmp_path), looked_at(data, 82, tmp_path)) == (80, 40)


def test_a_door_that_is_behind_skips_to_the_newest_frame(data):
    seen = []
    with running(Agent(data, Settings()), lambda moment: seen.append(moment) or time.sleep(0.5) or HALL):
        eventually(lambda: len(seen) >= 4)
    assert seen[3] - seen[0] > 0.9  # three looks in a row would span 0.4 seconds


def test_a_still_scene_is_judged_by_the_small_picture_and_a_walk_is_still_named(data):
    loaded, found, walks = [], [], [Walk("blue", 6, 2.5)]

    class Camera(FakeCamera):
        def frames(self):
            for index in range(90):
                image = stage(walks, index / 10)
                small = cv2.cvtColor(cv2.resize(image, (200, 150), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY)
                yield Frame(index, index / 10, lambda index=index, image=image: loaded.append(index) or image, small)

    Agent(data, Settings()).run(Camera(None, live=False), found.append)
    assert (len([index for index in loaded if index < 60]), [passage.person for passage in found]) == (6, ["blue"])


def test_a_pipeline_that_stops_is_reported_to_the_watchdog_and_the_monitor(data, monkeypatch):
    monkeypatch.setattr(frame_stats, "STUCK_SECONDS", 1)
    agent, hold = Agent(data, Settings()), threading.Event()
    with running(agent, lambda moment: (moment > 0.5 and hold.wait() and None) or HALL):
        eventually(lambda: not agent.frame_stats.is_alive() and agent.frame_stats.frames)
        assert "No frame has been looked at" in agent.stuck()
        hold.set()
        eventually(lambda: agent.stuck() is None)


def test_an_idle_door_with_a_hub_writes_nothing(cli, tmp_path):
    def written():
        return {
            file.name: (file.stat().st_mtime_ns, file.stat().st_size)
            for file in north.data.iterdir()
            if "-shm" not in file.name
        }

    with Process(cli, "hub", "--port", 0) as hub:
        join(cli.data, (north := Cli(tmp_path / "north")).data, hub.url)
        north("hub", "sync")
        (north.data / "settings.toml").write_text("[sync]\nevery_seconds = 0.2")
        with Process(north, "--port", 0, program=STAGED_DOOR) as door, Visitor(door.url) as monitor:

            def frames():
                return float(re.search(r"^fanlight_frames_total (.+)", monitor.get("/metrics").text, re.MULTILINE)[1])

            eventually(lambda: frames() > 20)
            before, log, then = written(), door.log, frames()
            eventually(lambda: frames() > then + 30)
            assert (written(), door.log, monitor.get("/healthz").status_code) == (before, log, 200)
