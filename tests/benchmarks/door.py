"""The crowd clip beside the peer; the same in real time on a quarter of a core; and an empty scene."""

import shlex
import statistics
import sys
from pathlib import Path

from timing import CROWD, PEER, cpu_ms, report, score, scratch

from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.capture.video import VideoFile
from fanlight.core.settings import Settings
from support import FANLIGHT

RUNS = 3


def crowd():
    commands = {"fanlight": shlex.join(FANLIGHT)} | ({"peer": PEER} if PEER else {})
    runs = [{name: score("door", command) for name, command in commands.items()} for _ in range(RUNS)]
    for name in commands:
        report(
            test="door",
            program=name,
            **runs[0][name] | {"cpu_s": statistics.median(run[name]["cpu_s"] for run in runs)},
        )


def on_a_quarter_core():
    for parity in "01":
        scored = score(
            "door", shlex.join([sys.executable, str(Path(__file__).with_name("quarter_core.py"))]), "--parity", parity
        )
        report(test="door in real time on a quarter of a core", **scored)


def empty_scene():
    with VideoFile(CROWD.with_name("empty.mp4")) as video:
        pictures = [frame.load() for frame in video.frames()]
    for settings in (Settings(), Settings(looks_per_second=30)):
        camera = FakeCamera(lambda time: pictures[round(time * 30) % len(pictures)], seconds=300, live=False)
        with scratch() as data:
            agent = Agent(data, settings)
            _, took = cpu_ms(lambda camera, agent=agent: agent.run(camera, print), [camera])
        report(test="empty scene", looks_per_second=settings.looks_per_second, ms_per_frame=round(took / 9000, 3))


if __name__ == "__main__":
    crowd()
    on_a_quarter_core()
    empty_scene()
