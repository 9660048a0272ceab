"""Finds and describes the faces of many photos on all the cores, ahead of their turn to be enrolled.

It takes processes, since threads would spend too much of their time waiting for Python's lock.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from fanlight.core import machine, models
from fanlight.core.errors import PhotoError
from fanlight.core.photos import MAX_MEMORY, TOO_MUCH_MEMORY, decode_photo
from fanlight.gallery.matchers import MATCHERS, Matcher
from fanlight.gallery.portraits import Portrait, take_portrait
from fanlight.harvest.finder import FaceFinder

MAX_PROCESSES = 8  # one process stores what they find, and could not keep up with more
MEMORY_SHARE = 0.5  # of the machine's, for all the processes: a door may be running beside them
IDLE_MEMORY, MIN_MEMORY = 100_000_000, 220_000_000  # of a process: before it reads a photo, and with a phone's JPEG
CHUNK_PHOTOS, CHUNK_BYTES = 16, 2_000_000  # a process is handed photos until it has either
CHUNKS_AHEAD = 3  # for each process, so that none is idle while a batch is being stored
MAX_FILE_SHARE = 0.1  # of the memory for decoding, since the files that wait for a process take memory too


@dataclass(frozen=True, eq=False)
class Described:
    """A photo's subject, with their template of each variant."""

    portrait: Portrait
    templates: list[np.ndarray]


Result = Described | PhotoError | None


def process_count() -> int:
    """How many worker processes this machine has both the cores and the memory for."""
    return min(machine.cores(), int(MEMORY_SHARE * machine.memory() / MIN_MEMORY), MAX_PROCESSES)


def described(contents: Iterable[bytes | None], matcher: Matcher, processes: int) -> Generator[Result, None, None]:
    """A result for each photo's bytes, in order; None for None. No process starts until there is work for it.

    It ends early at a photo that is too large for a process's share of the memory, or if a process fails. They have
    all ended by then, so the caller has their memory to do the rest by itself.
    """
    max_memory = min(int(MEMORY_SHARE * machine.memory() / processes) - IDLE_MEMORY, MAX_MEMORY)
    with suppress(MemoryError, BrokenExecutor, OSError):
        # Not by fork, which would copy the locks of other threads as they are held.
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start)
        try:
            waiting = deque[Future[list[Result]]]()
            for chunk in _chunks(contents, MAX_FILE_SHARE * max_memory):
                if any(chunk):
                    waiting.append(pool.submit(_describe, chunk, matcher.name, max_memory))
                else:
                    waiting.append(nothing := Future[list[Result]]())
                    nothing.set_result([None] * len(chunk))
                if len(waiting) > CHUNKS_AHEAD * processes:
                    yield from waiting.popleft().result()
            for future in waiting:
                yield from future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _chunks(contents: Iterable[bytes | None], max_bytes: float) -> Iterator[list[bytes | None]]:
    """The photos in batches for the workers. They end before the first file that is larger than `max_bytes`."""
    chunk, size = list[bytes | None](), 0
    for content in contents:
        if (length := len(content or b"")) > max_bytes:
            break
        chunk.append(content)
        if (size := size + length) >= CHUNK_BYTES or len(chunk) == CHUNK_PHOTOS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _start() -> None:
    """Set up a worker process, which leaves Ctrl-C to its parent and does not outlive it."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@cache
def _tools(matcher: str) -> tuple[FaceFinder, Matcher]:
    return FaceFinder(models.network), MATCHERS[matcher]()


def _describe(contents: list[bytes | None], matcher_name: str, max_memory: int) -> list[Result]:
    finder, matcher = _tools(matcher_name)
    found = [_portrait(finder, content, max_memory) if content else None for content in contents]
    return [Described(each, matcher.templates(each.crop)) if isinstance(each, Portrait) else each for each in found]


def _portrait(finder: FaceFinder, content: bytes, max_memory: int) -> Portrait | PhotoError:
    try:
        return take_portrait(finder, decode_photo(content, max_memory).image)
    except PhotoError as error:
        if str(error) == TOO_MUCH_MEMORY and max_memory < MAX_MEMORY:
            raise MemoryError from error
        return PhotoError(str(error))  # without its traceback, which would keep the picture in memory
