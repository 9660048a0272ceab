"""A network camera at 1080p in H.264: what its empty scene costs, decoding included, and whether anyone is missed.

Each is measured with the skipping of frames, and with every frame decoded. The camera is served from this process.
"""

import io
import itertools
import time
from pathlib import Path

from timing import SHARED, report, scratch

import av
import cv2
import numpy as np

from fanlight.core.settings import Settings
from fanlight.demo.play import ENROLLED, enrol_cast
from fanlight.demo.stage import Walk, stage
from fanlight.store.database import Store
from rtsp_camera import rtsp_camera
from services import Process
from support import Cli

RATE, SIZE, SECONDS = 25, (1920, 1080), 20
DOORS = {"skipping": "", "every_frame": "camera.decode_every_frame = true"}


def encoded(pictures, key_seconds):
    """As cameras send it: 4 Mbit/s whatever happens, and no B-frames."""
    bits = dict.fromkeys(("b", "maxrate", "bufsize"), "4M")
    options = {"preset": "superfast", "tune": "zerolatency", "g": str(key_seconds * RATE), "sc_threshold": "0"} | bits
    with av.open(recording := io.BytesIO(), "w", "mpegts") as container:
        stream = container.add_stream("libx264", RATE, options=options | {"threads": "1"})
        stream.codec_context.width, stream.codec_context.height = SIZE
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(picture, SIZE), "bgr24")))
        container.mux(stream.encode())
    return recording.getvalue()


def door(data, port, settings):
    (data / "settings.toml").write_text(settings)
    return Process(Cli(data), "run", "--source", f"rtsp://127.0.0.1:{port}/door", "--no-web", "--json")


def cpu_seconds(process):
    threads = Path(f"/proc/{process.child.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def idle(data, key_seconds):
    with av.open(str(SHARED / "data/door/empty.mp4")) as video:
        hall = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
    film, shares = (
        encoded(itertools.islice(itertools.cycle(hall + hall[-2:0:-1]), (SECONDS + 14) * RATE), key_seconds),
        {},
    )
    for name, settings in DOORS.items():
        with rtsp_camera(film) as port, door(data, port, settings) as process:
            time.sleep(12)
            before = cpu_seconds(process)
            time.sleep(SECONDS)
            shares[name] = round((cpu_seconds(process) - before) / SECONDS, 4)
    ratio = round(shares["skipping"] / shares["every_frame"], 2)
    report(test="an empty scene's share of a core", key_seconds=key_seconds, **shares, ratio=ratio)


def walks(data, key_seconds):
    """Walks of 0.8 to 3 seconds, each after the door has come to rest, at any moment between two key frames."""
    chance, found = np.random.default_rng(0), {}
    script = [
        Walk(ENROLLED[number % len(ENROLLED)], 8 + 11 * number + chance.uniform(0, key_seconds), seconds)
        for number, seconds in enumerate((0.8, 0.8, 1, 1, 1.2, 1.5, 2, 3))
    ]
    seconds = round(script[-1].start) + 9
    film = encoded((stage(script, frame / RATE) for frame in range(seconds * RATE)), key_seconds)
    for name, settings in DOORS.items():
        with rtsp_camera(film) as port, door(data, port, settings) as process:
            time.sleep(seconds)
            process.end()
            found[name] = process.output.count("\n")
    report(test="passages after an empty scene", key_seconds=key_seconds, walks=len(script), **found)


if __name__ == "__main__":
    with scratch() as data:
        with Store(data) as store:
            enrol_cast(store, Settings())
        for key_seconds in (1, 2, 4):
            idle(data, key_seconds)
        walks(data, 2)
