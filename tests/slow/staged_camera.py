"""Stands in for picamera2 on the test doors. Touch /srv/walk and amber walks past; make /srv/stall and it stalls."""

from functools import lru_cache
from pathlib import Path

import cv2

from fake_picamera2 import Picamera2, Rig
from fanlight.demo.stage import Walk, stage

WALK, STALL, DEVICE = Path("/srv/walk"), Path("/srv/stall"), Path("/dev/dma_heap/linux,cma")
WALK_FRAMES = 80


@lru_cache(8)
def _scene(size, moment):
    return cv2.resize(stage([Walk("amber", 0.5, 3, pause=3)], moment), size)


class Doorway(Rig):
    interval = 0.1
    asked, step, number = WALK.stat().st_mtime, WALK_FRAMES, None

    @property
    def is_plugged(self):
        DEVICE.open("r+b").close()  # as the real one must, from within the service's sandbox
        return True

    @property
    def is_stalled(self):
        return STALL.exists()

    def picture(self, size, number):
        """The walk goes by the frames that were taken, not by the clock, so a loaded machine does not miss it."""
        if (asked := WALK.stat().st_mtime) != self.asked:
            self.asked, self.step = asked, 0
        self.step += number != self.number
        self.number = number
        picture = _scene(size, min(self.step, WALK_FRAMES) * self.interval).copy()
        picture[size[1] // 2 :][:12, :12] = 100 + number % 7  # a picture that never changes counts as frozen
        return picture


Picamera2.rig = Doorway()
