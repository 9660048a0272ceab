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
        choose.open_source = lambda *_: FakeCamera(
            lambda time: stage([Walk("blue", 0.5, 2.5)], time % 8), rate=5, live=False
        )
    else:
        choose.open_source = lambda *_: Newest(FakeCamera(lambda time: stage([], time), rate=10))
    cli.main(["run", *sys.argv[1:]])
