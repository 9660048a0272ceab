"""What several tests need: the command line, videos, and the cast."""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import stage

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
FANLIGHT = [sys.executable, "-m", "fanlight"]
ENROLLED = ["amber", "blue", "coral", "green", "plum"]
STRANGERS = ["grey", "olive", "teal"]

needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the research data in ../shared is absent")


class Cli:
    """The real command, in a process of its own, on one data folder."""

    def __init__(self, data):
        self.data = data
        self.environment = os.environ | {"FANLIGHT_DATA": str(data), "FANLIGHT_SETTINGS": "", "TZ": "Asia/Kolkata"}

    def __call__(self, *arguments, status=0, typed=""):
        command = [*FANLIGHT, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, input=typed, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    def lines(self, *arguments, status=0):
        return [json.loads(line) for line in self(*arguments, "--json", status=status).stdout.splitlines()]

    def failure(self, *arguments):
        """The one line that a failing command prints."""
        (line,) = self(*arguments, status=1).stderr.splitlines()
        return line


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path


def another_photo(role, angle=6):
    """The same person, turned, smaller and in other light."""
    turn = cv2.getRotationMatrix2D((160, 170), angle, 0.8)
    return cv2.convertScaleAbs(
        cv2.warpAffine(id_photo(role), turn, (320, 400), borderMode=cv2.BORDER_REPLICATE), alpha=0.8
    )


def write_video(path, pictures, rate=20, rotation=0, pixel_aspect=1, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = None
        for picture in pictures:
            if stream is None:
                stream = container.add_stream("mpeg4", rate, bit_rate=4_000_000)
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
                stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
                if rotation:
                    stream.set_display_rotation(rotation)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")))
        container.mux(stream.encode())
    return path


def passages(data, scene, seconds, **settings):
    """What the agent reports for a list of walks, or for any function from time to picture."""
    found = []
    camera = FakeCamera(scene if callable(scene) else partial(stage, scene), seconds=seconds, live=False)
    Agent(data, Settings(**settings)).run(camera, found.append)
    return found


def stored_bytes(folder):
    """Read by another process: closing the database's file in this one would drop SQLite's locks on it."""
    return subprocess.run(["cat", *folder.glob("fanlight.db*")], capture_output=True).stdout


def eventually(check, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
