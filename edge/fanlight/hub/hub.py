"""The hub as a service."""

from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.clock import Clock
from fanlight.core.errors import SyncError
from fanlight.core.settings import Settings
from fanlight.hub import feed, fleet, fleet_settings, ingest
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.store.moving import SERVING
from fanlight.store.workers import Worker
from fanlight.sync import link, wire
from fanlight.sync.service import Service

GRACE_SECONDS = 120  # after its own start, so that doors which have backed off can call before they count as silent


class Hub(Service):
    """Answers its doors' calls, and watches for those that fall silent."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock | None = None) -> None:
        if link.has_hub(folder):
            raise SyncError(f"The data folder {folder} is a door's; a hub needs one of its own")
        super().__init__(folder, settings, clock)
        self._patience, self._started = settings.hub.silent_minutes * 60, self.clock.uptime()
        self.workers.append(Worker("Alerts", self._watch_doors, min(self._patience / 4, 10)))

    def _watch_doors(self, store: Store) -> None:
        if store.leads(SERVING) and self.clock.uptime() - self._started > min(self._patience, GRACE_SECONDS):
            fleet.raise_alerts(store, self.settings)

    def take(self, store: Store, door: Door, upload: wire.Upload) -> wire.Receipt:
        receipt = ingest.take(store, door, upload, self.settings)
        self._heard(store, door, upload.report)
        return receipt

    def changes(self, store: Store, door: Door, request: wire.ChangesRequest) -> wire.Changes:
        self._heard(store, door, request.report)
        return fleet_settings.addressed(store, self.settings, door, feed.page(store, door, request))

    def _heard(self, store: Store, door: Door, report: wire.SentReport | None) -> None:
        fleet.heard_from(store, door, report, min(fleet.CONTACT_SECONDS, self._patience / 4))

    def health(self, store: Store) -> list[Check]:
        return [*fleet.checks(store, self.settings), *feed.checks(store), *super().health(store)]
