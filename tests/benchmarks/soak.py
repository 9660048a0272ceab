"""500,000 frames of the staged doorway through a door that has a hub and a viewer, with its memory read as it goes."""

import re
import statistics
import sys
import threading
from contextlib import suppress
from pathlib import Path

from timing import report, scratch

import httpx
import numpy as np

from fanlight import cli
from fanlight.capture import choose
from fanlight.capture.fake import FakeCamera
from fanlight.core.settings import Settings
from fanlight.demo.play import SECONDS, enrol_cast, performance
from fanlight.store.database import Store
from services import PASSWORD, Process, Visitor, join
from support import Cli

FRAMES, RATE = 500_000, 30
CYCLE = 90  # seconds: the demo's eight walks, then an empty hall


def door(film):
    pictures = np.load(film, mmap_mode="r")
    camera = FakeCamera(
        lambda time: np.array(pictures[min(round(time % CYCLE * 10), len(pictures) - 1)]),
        RATE,
        FRAMES / RATE,
        live=False,
    )
    choose.open_source = lambda *_: camera
    cli.main(["run", "--port", "0", "--json"])


def watch(visitor, pictures):
    with suppress(httpx.TransportError):
        while visitor.get("/today").is_success:
            with visitor.stream("GET", "/live") as stream:
                pictures.extend(1 for line in stream.iter_lines() if "picture" in line)


def main():
    with scratch() as root, Store(root / "hub") as store, Process(Cli(root / "hub"), "hub", "--port", 0) as hub:
        np.save(root / "film.npy", [performance(look / 10) for look in range(SECONDS * 10)])
        enrol_cast(store, Settings())
        join(root / "hub", root / "door", hub.url)
        Cli(root / "door")("accounts", "add", "admin", "--role", "admin", "--password-stdin", typed=PASSWORD)
        megabytes, pictures = [], []
        with (
            Process(Cli(root / "door"), root / "film.npy", program=[sys.executable, __file__]) as soaked,
            Visitor(soaked.url) as viewer,
        ):
            viewer.sign_in("admin")
            threading.Thread(target=watch, args=(viewer, pictures), daemon=True).start()
            while soaked.child.poll() is None:  # its own memory, without the film, which is a mapped file
                megabytes += [
                    int(kb) / 1024
                    for kb in re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{soaked.child.pid}/status").read_text())
                ]
                threading.Event().wait(1)
            tenths = [round(statistics.median(part), 1) for part in np.array_split(megabytes, 10)]
            report(
                test="soak",
                frames=FRAMES,
                status=soaked.child.returncode,
                passages=soaked.output.count("\n"),
                hits_at_hub=store.db.count("hits"),
                pictures_watched=len(pictures),
                mb_by_tenth=tenths,
                growth=round(tenths[-1] / tenths[0] - 1, 3),
            )


if __name__ == "__main__":
    door(sys.argv[1]) if sys.argv[1:] else main()
