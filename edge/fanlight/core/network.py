"""Runs a TFLite network."""

import ctypes
import itertools
import mmap
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

import numpy as np

try:
    from ai_edge_litert.interpreter import Interpreter
except ModuleNotFoundError:
    from tflite_runtime.interpreter import Interpreter  # type: ignore[no-redef]

SMALL = 128 * 128  # pixels


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence standard error, where LiteRT announces its delegate from C++ with no switch to stop it."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _release(file: Path) -> None:
    """Give back the memory of a model file that LiteRT has mapped: it keeps the weights in a layout of its own.

    Any page that it does need is read in again.
    """
    name = bytes(file)
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        if line.endswith(name):
            start, end = (int(address, 16) for address in line.split()[0].split(b"-"))
            ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


class _Runner:
    """An interpreter, which is reshaped to fit each picture."""

    _made = itertools.count()

    def __init__(self, file: Path) -> None:
        # Only the first announces. Later ones may be made while another thread logs, whose line would be lost.
        with nullcontext() if next(self._made) else _quiet():
            self._interpreter = Interpreter(model_path=str(file), num_threads=1)
            self._interpreter.allocate_tensors()
        self._unreleased = file.resolve() if sys.platform == "linux" else None
        entry = self._interpreter.get_input_details()[0]
        self._input, self.shape = entry["index"], tuple(entry["shape"][1:].tolist())
        self._output = self._interpreter.get_output_details()[0]["index"]

    def run(self, picture: np.ndarray) -> np.ndarray:
        if picture.shape != self.shape:
            self._interpreter.resize_tensor_input(self._input, (1, *picture.shape))
            self._interpreter.allocate_tensors()
            self.shape = picture.shape
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        if self._unreleased:  # the first run still reads parts of it
            _release(self._unreleased)
            self._unreleased = None
        return self._interpreter.get_tensor(self._output)[0]


class Network:
    """Runs a network on one core: one float32 picture in, one array out. `models.network` makes and keeps it."""

    def __init__(self, file: Path) -> None:
        self._file, self._small, self._busy = file, _Runner(file), threading.Lock()

    @cached_property
    def _large(self) -> _Runner:
        """Reshaping costs more the larger the picture, so large ones do not take turns with small ones."""
        return _Runner(self._file)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        with self._busy:
            return (self._small if picture.shape[0] * picture.shape[1] <= SMALL else self._large).run(picture)
