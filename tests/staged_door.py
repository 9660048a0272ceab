"""`fanlight run` with a fake camera: `python tests/staged_door.py [--walks] [options of run]`.

The scene is an empty hall, or with --walks the same walk again and again, as fast as it can be looked at.
"""

import sys

from fanlight import cli
from fanlight.capture import choose
from fanlight.capture.fake import FakeCamera
from fanlight.capture.newest import Newest
from fanlight.demo.stage import Walk, stage

if __name__ == "__main__":
    if "--walks" in sys.argv:
        sys.argv.remove("--walks")
        camera = FakeCamera(lambda time: stage([Walk("blue", 0.5, 2.5)], time % 8), rate=5, live=False)
    else:
        camera = Newest(FakeCamera(lambda time: stage([], time), rate=10))
    choose.open_source = lambda *_: camera
    cli.main(["run", *sys.argv[1:]])
