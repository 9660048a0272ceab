"""`fanlight run` with a fake camera: `python tests/staged_door.py [--walks] [options of run]`.

The scene is an empty hall, or with --walks the same walk again and again, as fast as it can be looked at.
"""

import sys

from fanlight import cli
from fanlight.capture import choose
from fanlight.capture.fake import FakeCamera
from fanlight.capture.newest import Newest
from fanlight.core.errors import SourceError
from fanlight.demo.stage import Walk, stage

WALKS = "--walks" in sys.argv


def open_staged(_name, settings, _loop):
    if settings.camera.tuning:
        raise SourceError("No such tuning file")
    if WALKS:
        return FakeCamera(lambda time: stage([Walk("blue", 0.5, 2.5)], time % 8), rate=5, live=False)
    return Newest(FakeCamera(lambda time: stage([], time), rate=10))


if __name__ == "__main__":
    choose.open_source = open_staged
    cli.main(["run", *(argument for argument in sys.argv[1:] if argument != "--walks")])
