"""Runs the doorway on a source, and shows other threads what it sees."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from fanlight.agent.advice import Advisor
from fanlight.agent.doorway import LINGER_SECONDS, Doorway
from fanlight.agent.expressions import site_reader
from fanlight.agent.frame_stats import FrameStats
from fanlight.agent.live_view import LiveView
from fanlight.agent.pace import Pace
from fanlight.agent.recorder import Recorder
from fanlight.agent.steady_size import SteadySize
from fanlight.agent.watch_log import WatchLog
from fanlight.attendance import places
from fanlight.capture.source import Frame, Source
from fanlight.core.checks import Check
from fanlight.core.clock import Clock
from fanlight.core.errors import DamagedError
from fanlight.core.machine import HOT, Machine
from fanlight.core.settings import Line, Polygon, Settings
from fanlight.core.values import Passage
from fanlight.store import audit, damage, state
from fanlight.store.database import Store
from fanlight.store.workers import Worker
from fanlight.sync.service import Service
from fanlight.sync.uplink import Uplink


class Agent(Service):
    """A running door: it looks at a source's frames, records the passages, and knows its own health."""

    def __init__(
        self, folder: Path, settings: Settings, clock: Clock | None = None, machine: Machine | None = None
    ) -> None:
        super().__init__(folder, settings, clock)
        self.live_view, self.frame_stats, self.advisor = LiveView(), FrameStats(), Advisor(settings.camera.rotation)
        self.recorder, self._pace = Recorder(settings, self.stop), Pace(settings)
        self.uplink = Uplink(settings.sync, self.gallery.matcher, self.health, settings.listeners)
        reader = site_reader(folder, settings.expressions.method) if settings.expressions.enabled else None
        self._doorway, self._looking = Doorway(self.gallery, settings, reader), threading.Lock()
        self._size = SteadySize()
        self._last_frame = 0.0, time.monotonic()  # by the source's clock, and by ours
        self._machine, self._sensed = machine or Machine(), list[Check]()
        self.workers += [self.recorder.worker, Worker("Sensors", self._sense, 10)]
        self.workers.append(Worker("Open passages", self._close_if_stalled, 1))
        self._watch_log = WatchLog(self.is_watching)
        self.workers.append(Worker("Watch log", self._watch_log, 1, 5))
        self.senders.append(self.uplink.worker)
        with self.open() as store:
            places.note_own(store, settings)
            self.drawn_zone, self.drawn_line = state.ZONE.get(store), state.ENTRY_LINE.get(store)

    @property
    def zone(self) -> Polygon | None:
        return self.drawn_zone or self.settings.zone

    def draw_zone(self, store: Store, zone: Polygon | None) -> None:
        """Keep a zone that was drawn on the page.

        It takes the place of the settings file's, which a rollout may own.
        """
        with store.writing():
            state.ZONE.set(store, zone)
            audit.note(store, "zone changed")
        self.drawn_zone = zone

    @property
    def entry_line(self) -> Line | None:
        return self.drawn_line or self.settings.entry_line

    def draw_line(self, store: Store, line: Line | None) -> None:
        """Keep an entry line that was drawn on the page. Like a drawn zone, it replaces the settings file's."""
        with store.writing():
            state.ENTRY_LINE.set(store, line)
            audit.note(store, "entry line changed")
        self.drawn_line = line

    def run(self, source: Source, report: Callable[[Passage], None]) -> None:
        """Watch the source until it ends or `stop` is set.

        Each passage is reported, from another thread, once it is stored.
        """
        self.frame_stats.source, self.recorder.report = source, report
        try:
            with self.working():
                try:
                    for frame in source.looks(self.settings.looks_per_second):
                        if self.stop.is_set():
                            break
                        with self._looking:
                            self._look(source, frame)
                finally:
                    with self._looking:
                        self._record(self._doorway.finish())
                    with self.open() as store:
                        self.recorder.finish(store)
                        self._watch_log.end(store)
        except DamagedError:
            (self.folder / damage.MARK).touch()
            raise

    def _look(self, source: Source, frame: Frame) -> None:
        doorway, started = self._doorway, time.monotonic()
        self._last_frame = frame.time, started
        if source.live and self._pace.is_too_soon(frame.time):
            return
        differs = partial(self._pace.differs, self.zone)
        if self._pace.is_worth_a_look(frame, is_busy=doorway.is_busy or self.live_view.is_watched):
            # The live view lets go of the last picture now, so that only one is in memory during the look.
            image = self.live_view.image = self._size.fit(frame.load(), frame.index, doorway.is_busy)
            doorway.watcher.aim(self.zone)
            doorway.entry_line = self.entry_line
            self._record(doorway.look(image, frame.index, frame.time))
            self.live_view.show(image, doorway, frame.index)
            for brightness in doorway.face_levels(frame.index):
                source.meter(brightness)
            if source.live:
                self.frame_stats.picture.see(image, frame.time, frame.is_predicted)
                self.advisor.look(replace(frame, load=lambda: image), doorway, differs, self.live_view.wants_overlay)
        is_empty = not doorway.visits and not self.live_view.is_watched
        source.rest(differs if is_empty else None)
        self.frame_stats.beat(started)

    def _close_if_stalled(self, _: Store) -> None:
        """End the open passages if the camera has stalled, since no later frame will come to end them."""
        with self._looking:
            if (
                self.frame_stats.source
                and self.frame_stats.source.live
                and time.monotonic() - self._last_frame[1] > LINGER_SECONDS
            ):
                self._record(self._doorway.finish())

    def _record(self, passages: list[Passage]) -> None:
        now = self._last_frame[0] + time.monotonic() - self._last_frame[1]
        for passage in map(self._size.in_source_pixels, passages):
            self.advisor.add(passage, self.live_view.image)
            self.recorder.add(replace(passage, time=self.clock.now() - (now - passage.time)))

    def _sense(self, _: Store) -> None:
        self._pace.is_hot = (self._machine.temperature() or 0) >= HOT
        self._sensed = self._machine.checks()

    def is_watching(self) -> bool:
        """Whether someone enrolled who came through now could be named."""
        return not self.frame_stats.blind() and not self.gallery.is_stale

    def stuck(self) -> str | None:
        unstored = self.recorder.worker.last_error and "Passages cannot be stored; the log says why"
        return self.frame_stats.stuck() or unstored or super().stuck()

    def health(self, store: Store) -> list[Check]:
        return [
            *self.frame_stats.checks(self._pace.rate),
            *self._sensed,
            *super().health(store),
            *self.uplink.checks(store),
        ]
