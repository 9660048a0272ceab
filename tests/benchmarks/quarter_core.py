"""`fanlight`, but `run` plays its video as a camera would, and may use one core for only 25 ms in each 100."""

import os
import signal
import sys
import time
from pathlib import Path

import timing  # noqa: F401

from fanlight import cli
from fanlight.capture import choose
from fanlight.capture.newest import Newest
from fanlight.capture.video import VideoFile

PERIOD, SHARE = 0.1, 0.25


class Played(VideoFile):
    live = True

    def frames(self):
        start = time.monotonic()
        for frame in super().frames():
            time.sleep(max(start + frame.time - time.monotonic(), 0))
            yield frame


class Camera(Newest):
    def frames(self):
        os.kill(os.getppid(), signal.SIGUSR1)  # a door has long since started when people come
        return super().frames()


def hold_back(child):
    signal.sigwait([signal.SIGUSR1, signal.SIGCHLD])
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        for request, pause in ((signal.SIGSTOP, PERIOD * (1 - SHARE)), (signal.SIGCONT, PERIOD * SHARE)):
            os.kill(child, request)
            time.sleep(pause)
    sys.exit(os.waitstatus_to_exitcode(ended[1]))


if __name__ == "__main__":
    if sys.argv[1] == "run":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD])
        if child := os.fork():
            hold_back(child)
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        choose.open_source = lambda name, *_: Camera(Played(Path(name)))
    cli.main()
