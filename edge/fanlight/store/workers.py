"""Jobs that go on beside the main one, each with a connection of its own."""

import logging
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from fanlight.core.errors import DamagedError, FanlightError
from fanlight.store.database import Store

MOST_BACKOFF = 60

log = logging.getLogger("fanlight")


def backoff(failures: int, most: float) -> float:
    """Seconds to wait. They are spread out, or every door would call at the moment that a hub comes back."""
    return min(0.5 * 2 ** min(failures, 20), most) * random.uniform(0.5, 1)


class Worker:
    """Repeats a job on a thread. After a failure it says why in `trouble`, and tries again later."""

    def __init__(
        self, name: str, job: Callable[[Store], object], seconds: float, most_backoff: float = MOST_BACKOFF
    ) -> None:
        self.name, self._job, self._seconds, self._most_backoff = name, job, seconds, most_backoff
        self._done = threading.Event()
        self.trouble: str | None = None
        self.fatal: DamagedError | None = None  # only a new start can mend it

    def _work(self, open_store: Callable[[], Store], stop: threading.Event, to_the_end: bool) -> None:
        with ExitStack() as held:
            store, failures = cache(lambda: held.enter_context(open_store())), 0
            while not self.fatal:
                self._try(store)
                failures = failures + 1 if self.trouble else 0
                if self._done.wait(backoff(failures, self._most_backoff) if failures else self._seconds):
                    break
            if self.fatal:
                stop.set()
            elif to_the_end and not self.trouble:
                self._try(store)

    def _try(self, store: Callable[[], Store]) -> None:
        before = self.trouble
        try:
            self._job(store())
            store().db.conn.execute("pragma shrink_memory")  # or each connection's cache would creep up to 2 MB
        except FanlightError as error:
            self.trouble, self.fatal = str(error), error if isinstance(error, DamagedError) else None
        except Exception:
            self.trouble = "An unexpected fault; the log has the details"
            if before != self.trouble:
                log.exception("%s failed", self.name)
        else:
            self.trouble = None
        if self.trouble != before:
            log.warning("%s: %s", self.name, self.trouble or "working again")

    @contextmanager
    def running(
        self, open_store: Callable[[], Store], stop: threading.Event, to_the_end: bool = False
    ) -> Iterator[None]:
        """A damaged database sets `stop`. With `to_the_end` it does the job once more on leaving."""
        # A daemon, and not waited for long: a network may hold it up, and what it writes is all or nothing.
        thread = threading.Thread(target=self._work, args=(open_store, stop, to_the_end), name=self.name, daemon=True)
        self._done.clear()
        thread.start()
        try:
            yield
        finally:
            self._done.set()
            thread.join(5)
