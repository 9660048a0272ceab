"""How time and memory grow with the picture, the gallery and the hits."""

import time

from timing import CROWD, cost, report, scratch

import cv2

from crowds import add_hits, add_people
from fanlight.capture.video import VideoFile
from fanlight.store.database import Store
from support import FANLIGHT, write_video


def run(video, data):
    return cost(data, *FANLIGHT, "run", "--source", video, "--no-web")


def pictures():
    for size in ((960, 540), (1920, 1080)):
        with scratch() as folder, VideoFile(CROWD) as crowd:
            frames = (cv2.resize(frame.load()[:450], size) for frame in crowd.frames())
            report(
                test="run, with decoding",
                size=size,
                **run(write_video(folder / "door.mp4", frames, 30), folder / "data"),
            )


def people_and_hits():
    for people, hits in ((1000, 100_000), (10_000, 1_000_000)):
        with scratch() as data:
            with Store(data) as store:
                add_people(store, ids := [str(number) for number in range(people)])
                report(test="run, with decoding", people=people, **run(CROWD, data))
                add_hits(store, ids, hits)
            report(test="database", people=people, hits=hits, mb=round((data / "fanlight.db").stat().st_size / 1e6))
            for command in (
                "people list",
                "hits list --limit 50",
                "hits export",
                f"backup {data}/{time.time()}.zip",
                "people erase 7 --yes",
            ):
                name = " ".join(word for word in command.split()[:2] if "/" not in word)
                report(test=name, people=people, hits=hits, **cost(data, *FANLIGHT, *command.split()))


if __name__ == "__main__":
    pictures()
    people_and_hits()
