"""What a door and a hub have in common: a data folder that is kept in order, a gallery, and listeners."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fanlight.attendance.upkeep import JOB, RegisterUpkeep
from fanlight.core.checks import Check
from fanlight.core.clock import Clock, in_words, use_timezone
from fanlight.core.errors import SyncError
from fanlight.core.machine import clock_check, disk_check
from fanlight.core.settings import Settings
from fanlight.gallery import erasure
from fanlight.gallery.gallery import Gallery
from fanlight.store import damage, uploads
from fanlight.store.database import Store
from fanlight.store.upkeep import Upkeep, release_reserve
from fanlight.store.workers import Worker
from fanlight.sync import link
from fanlight.sync.listeners import Listener


class Service:
    """A process that runs until it is stopped, with its workers and its health."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock | None = None) -> None:
        self.folder, self.settings, self.clock = folder, settings, clock or Clock()
        use_timezone(settings.timezone)
        self.stop = threading.Event()
        release_reserve(folder)
        with self.open() as store:
            self.gallery = Gallery(store, settings)
        self._refresher = Worker("Gallery updates", self.gallery.refresh, 0.25, 5)
        self.workers = [self._refresher, Worker("Upkeep", Upkeep(settings.keep_hits_days), 1, 10)]
        self.workers.append(Worker("Withdrawals", erasure.delete_withdrawn_faces, 10))
        self.workers.append(Worker("Uploads", self._import_uploads, 1, 10))
        self.workers.append(Worker(JOB, RegisterUpkeep(settings), 1, 10))
        self._listeners = [Listener(name, settings, self.name) for name in settings.listeners]
        self.senders = [listener.worker for listener in self._listeners]  # they try once more at the end

    @property
    def name(self) -> str:
        with suppress(SyncError):  # it has no hub; or the link is damaged, which its health says
            return link.require(self.folder).door
        return socket.gethostname()

    def _import_uploads(self, store: Store) -> None:
        if uploads.listing(store):
            from fanlight.gallery import upload_worker  # it loads what reads rosters and photos

            upload_worker.work(store, self.settings, self.stop, self.gallery)

    def open(self) -> Store:
        return Store(self.folder, self.clock, self.settings.hub.database)

    @contextmanager
    def working(self) -> Iterator[None]:
        with ExitStack() as running:
            running.enter_context(damage.in_use(self.folder))
            for listener in self._listeners:
                running.callback(listener.close)
            for worker in (*self.workers, *self.senders):
                running.enter_context(worker.running(self.open, self.stop, to_the_end=worker in self.senders))
            yield
        for worker in (*self.workers, *self.senders):
            if worker.fatal:
                raise worker.fatal

    def stuck(self) -> str | None:
        """Why the service is not doing its main job, if it is not."""
        return self._refresher.last_error and "The gallery cannot be read; the log says why"

    def health(self, store: Store) -> list[Check]:
        return [
            gallery_check(self.gallery),
            disk_check(self.folder),
            clock_check(self.clock),
            *damage.checks(self.folder),
            *(Check(worker.name, False, f"{worker.last_error}.") for worker in self.workers if worker.last_error),
            *(listener.check(store) for listener in self._listeners),
        ]


def gallery_check(gallery: Gallery) -> Check:
    count = f"{gallery.people:,} {'person' if gallery.people == 1 else 'people'}"
    if gallery.age is None:
        return Check("Gallery", True, f"{count} can be named." if gallery.people else "Nobody can be named yet.")
    if gallery.is_stale:
        return Check(
            "Gallery", False, f"It is {in_words(gallery.age)} old, so nobody is named until the hub renews it."
        )
    age = "under two hours" if gallery.age < 7200 else in_words(gallery.age)
    return Check("Gallery", True, f"{count} can be named. The hub vouched for it {age} ago.")
