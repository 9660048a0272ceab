"""Stand-ins for an SD card and a USB stick: ext4 images on loop devices, with the kernel's real encryption."""

import fcntl
import mmap
import os
import struct
from contextlib import contextmanager
from pathlib import Path

from systems import run

from support import eventually

EXT4_IOC_SHUTDOWN, WITHOUT_FLUSHING = 0x8004587D, 2


class Card:
    def __init__(self, image, size, content, *features):
        """Without `features`, it is made as Pi OS's image is."""
        self.image, self._folder = image, None
        run("truncate", f"--size={size}", image)
        run("mkfs.ext4", "-q", "-b", 4096, "-O", ",".join(["^huge_file", "^64bit", *features]), "-d", content, image)

    @contextmanager
    def attached(self):
        self.device = Path(run("losetup", "--find", "--show", self.image).strip())
        try:
            yield self
        finally:
            run("losetup", "--detach", self.device)

    @contextmanager
    def mounted(self, folder):
        """Unmounting makes the kernel forget the card's keys, as a reboot does."""
        folder.mkdir(exist_ok=True)
        run("mount", "-o", "noatime", self.device, folder)
        self._folder = folder
        try:
            yield
        finally:
            run("umount", folder)
            eventually(lambda: not Path("/sys/fs/ext4", self.device.name).exists())

    def lose_power(self):
        """Nothing more is written, not even what the kernel or ext4's journal still holds in memory."""
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            assert os.fstat(folder).st_dev == self.device.stat().st_rdev
            fcntl.ioctl(folder, EXT4_IOC_SHUTDOWN, struct.pack("I", WITHOUT_FLUSHING))
        finally:
            os.close(folder)

    def holds(self, needles):
        """The names of those needles that are anywhere in the image: in a file, in free space or in the journal."""
        if self._folder:
            run("sync", "--file-system", self._folder)
        found = set()
        with self.image.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            for start, end in _written(file):
                found |= {name for name in needles.keys() - found if image.find(needles[name], start, end) >= 0}
        return found


def _written(file):
    """The stretches of a sparse file that are not holes."""
    end = 0
    while True:
        try:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
        except OSError:
            return
        end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
        yield start, end
