"""Jobs that go on beside the main one, each with a connection of its own."""

import logging
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from fanlight.core.errors import DamagedError, FanlightError
from fanlight.store.database import Store

MAX_BACKOFF = 60

log = logging.getLogger("fanlight")


def backoff(failures: int, most: float) -> float:
    """Seconds to wait. They are spread out, or every door would call at the moment that a hub comes back."""
    return min(0.5 * 2 ** min(failures, 20), most) * random.uniform(0.5, 1)


class Worker:
    """Repeats a job on a thread. After a failure it says why in `last_error`, and tries again later."""

    def __init__(
        self, name: str, job: Callable[[Store], object], seconds: float, max_backoff: float = MAX_BACKOFF
    ) -> None:
        self.name, self._job, self._seconds, self._max_backoff = name, job, seconds, max_backoff
        self._done = threading.Event()
        self.last_error: str | None = None
        self.fatal: DamagedError | None = None  # only a new start can mend it

    @property
    def is_ending(self) -> bool:
        """Whether a round that begins now is the last."""
        return self._done.is_set()

    def _work(self, open_store: Callable[[], Store], stop: threading.Event, to_the_end: bool) -> None:
        with ExitStack() as held:
            store, failures = cache(lambda: held.enter_context(open_store())), 0
            while not self.fatal:
                self._try(store)
                failures = failures + 1 if self.last_error else 0
                if self._done.wait(backoff(failures, self._max_backoff) if failures else self._seconds):
                    break
            if self.fatal:
                stop.set()
            elif to_the_end and not self.last_error:
                self._try(store)

    def _try(self, store: Callable[[], Store]) -> None:
        before = self.last_error
        try:
            self._job(store())
            store().db.tidy_up()
        except FanlightError as error:
            self.last_error, self.fatal = str(error), error if isinstance(error, DamagedError) else None
        except Exception:
            self.last_error = "An unexpected fault; the log has the details"
            if before != self.last_error:
                log.exception("%s failed", self.name)
        else:
            self.last_error = None
        if self.last_error != before:
            log.warning("%s: %s", self.name, self.last_error or "working again")

    @contextmanager
    def running(
        self, open_store: Callable[[], Store], stop: threading.Event, to_the_end: bool = False
    ) -> Iterator[None]:
        """Run the job while the block runs.

        A damaged database sets `stop`. With `to_the_end` it does the job once more on leaving.
        """
        # A daemon, and not waited for long: a network may hold it up, and what it writes is all or nothing.
        thread = threading.Thread(target=self._work, args=(open_store, stop, to_the_end), name=self.name, daemon=True)
        self._done.clear()
        thread.start()
        try:
            yield
        finally:
            self._done.set()
            thread.join(5)
