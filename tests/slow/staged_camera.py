"""Stands in for picamera2 on the test doors. Touch /srv/walk and amber walks past; make /srv/stall and it stalls."""

import time
from functools import lru_cache
from pathlib import Path

import cv2

from fake_picamera2 import Picamera2, Rig
from fanlight.demo.stage import Walk, stage

WALK, STALL, DEVICE = Path("/srv/walk"), Path("/srv/stall"), Path("/dev/dma_heap/linux,cma")


@lru_cache(4)
def _scene(size, moment):
    return cv2.resize(stage([Walk("amber", 0.5, 3, pause=3)], moment), size)


class Doorway(Rig):
    interval = 0.1

    @property
    def is_plugged(self):
        DEVICE.open("r+b").close()  # as the real one must, from within the service's sandbox
        return True

    @property
    def is_stalled(self):
        return STALL.exists()

    def picture(self, size, number):
        return _scene(size, min(round(time.time() - WALK.stat().st_mtime, 1), 8)).copy()


Picamera2.rig = Doorway()
