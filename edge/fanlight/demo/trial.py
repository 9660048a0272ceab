"""Times this machine on the staged doorway."""

import tempfile
import time
from pathlib import Path

from fanlight.agent.doorway import Doorway
from fanlight.agent.expressions import site_reader
from fanlight.core.checks import Check
from fanlight.core.settings import Settings
from fanlight.demo.play import enrol_cast, performance
from fanlight.gallery.gallery import Gallery
from fanlight.store.database import Store

SECONDS = 8  # in which three people walk through, two of them enrolled
BUSIEST = 0.8  # of one core


def trial() -> Check:
    settings, busy, passages = Settings(), 0.0, []
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch)) as store:
        enrol_cast(store, settings)
        doorway = Doorway(Gallery(store, settings), settings, site_reader(store.folder, "default"))
    for look in range(looks := round(SECONDS * settings.looks_per_second)):
        image, start = performance(moment := look / settings.looks_per_second), time.perf_counter()
        passages += doorway.look(image, look, moment)
        busy += time.perf_counter() - start
    if not any(passage.person for passage in [*passages, *doorway.finish()]):
        return Check("Speed", False, "Nobody was named at the staged doorway. Install Fanlight again.")
    words = f"{busy / looks * 1000:.0f} ms a frame at the staged doorway: {busy / SECONDS:.0%} of one core."
    return (
        Check("Speed", True, words)
        if busy / SECONDS < BUSIEST
        else Check("Speed", False, f"{words} Lower looks_per_second, or use a faster board.")
    )
