"""Overwrites what a door's unsealed days left on its card: deleted files, old swap and the log."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fanlight_seal.folders import DATA, FOLDERS, HOME, size, spare
from fanlight_seal.system import SealError, run, sync

DUE = HOME / "traces-remain"  # from before the first folder is sealed until the last block is overwritten
MIN_ROOM_BYTES = 300_000_000  # a door with less than 200 MB free starts to drop thumbnails
CHUNK_BYTES = 8 * 2**20


def room_needed() -> int:
    """The free space that a door needs while it runs: an erasure takes twice its database."""
    return MIN_ROOM_BYTES + 2 * size(DATA)


@contextmanager
def _nothing_held_back() -> Iterator[None]:
    """Even from root, ext4 keeps up to 16 MB of the free blocks, and they may be the very ones that held a face."""
    device = Path(run("findmnt", "--noheadings", "--output=SOURCE", "/").strip()).resolve()
    setting = Path("/sys/fs/ext4") / device.name / "reserved_clusters"
    usual = setting.read_text()
    setting.write_text("0")
    try:
        yield
    finally:
        setting.write_text(usual)


def _take(file: IO[bytes], wanted: int) -> None:
    """Give the file that many bytes of the free space, or all that there is, without writing to them."""
    taken, step = 0, wanted
    while taken < wanted and step:
        try:
            os.posix_fallocate(file.fileno(), taken, step)
            taken += step
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            step //= 2


def overwrite(file: IO[bytes]) -> None:
    """Write zeros over the whole file. Each chunk is synced, so that the door's own writes never queue for long."""
    length = os.fstat(file.fileno()).st_size
    for start in range(0, length, CHUNK_BYTES):
        os.pwrite(file.fileno(), bytes(min(CHUNK_BYTES, length - start)), start)
        os.fdatasync(file.fileno())


def _remove_plain_files() -> None:
    for folder in FOLDERS:
        shutil.rmtree(spare(folder), ignore_errors=True)
    if os.path.ismount("/tmp"):  # what was there before it moved to memory
        run("unshare", "--mount", "sh", "-c", "umount --lazy /tmp && find /tmp -xdev -mindepth 1 -delete")
    sync()  # only now are their blocks free


def _clear_log() -> None:
    """sudo noted each command there, with any name in it."""
    run("journalctl", "--rotate")
    for old in Path("/var/log/journal").glob("*/*@*.journal*"):
        with suppress(FileNotFoundError), old.open("r+b") as file:
            old.unlink()
            overwrite(file)


@contextmanager
def being_overwritten() -> Iterator[None]:
    """The door must be stopped on entry, and may start inside. Leaving takes as long as writing the whole card.

    The free space is taken by two files without names, which a power cut frees again. The small one is overwritten
    and given back first, so that the door has room, and clean room, while the large one is overwritten.
    """
    _remove_plain_files()
    with tempfile.TemporaryFile(dir=HOME) as rest:
        with tempfile.TemporaryFile(dir=HOME) as room:
            _take(room, room_needed())
            overwrite(room)
            with _nothing_held_back():
                _take(rest, shutil.disk_usage(HOME).total)
                room.close()
        sync()
        _clear_log()
        yield
        overwrite(rest)
    sync()
    with suppress(SealError):  # not every card can
        run("fstrim", "/")
    DUE.unlink()
    sync()
