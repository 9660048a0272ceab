"""Checks everything that a door needs, and says how to mend what is wrong."""

import importlib
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from fanlight.core.checks import Check
from fanlight.core.clock import Clock
from fanlight.core.errors import FanlightError, StoreError, UnreachableError
from fanlight.core.machine import Machine, clock_check, disk_check
from fanlight.core.settings import Settings

# The rest is imported by the check that needs it, so that a broken library is reported and not tripped over.
LIBRARIES = (
    "numpy",
    "cv2",
    "PIL.Image",
    "pi_heif",
    "av",
    "fanlight.core.network",
    "sqlite_utils",
    "flask",
    "cheroot",
    "cryptography.x509",
    "httpx",
)
NETWORKS = ("detector", "refiner", "embedder", "teacher", "liveness-near", "liveness-wide", "expression")
ARRAYS = ("projection", "prototypes", "thresholds", "second-opinion", "expression-regions")
REINSTALL = "Install Fanlight again, or run the playbook again"


def examine(folder: Path, settings: Settings, trial: Callable[[], Check]) -> Iterator[Check]:
    yield (imports := _imports())
    yield clock_check(Clock())
    yield from Machine().checks()
    if imports.ok:
        for name, check in (
            ("Models", _models),
            ("Database", lambda: _database(folder, settings)),
            ("Disk", lambda: disk_check(next(path for path in (folder, *folder.absolute().parents) if path.exists()))),
            ("Camera", lambda: _camera(folder, settings)),
            ("Hub", lambda: _hub(folder)),
            ("Speed", trial),
        ):
            try:
                yield check()
            except (FanlightError, OSError, ValueError) as error:
                yield Check(name, False, f"{error}.")


def _imports() -> Check:
    for library in LIBRARIES:
        try:
            importlib.import_module(library)
        except (ImportError, ValueError) as error:
            return Check("Imports", False, f"{library} does not load: {error}. {REINSTALL}.")
    return Check("Imports", True, "All libraries load.")


def _models() -> Check:
    """Check the models. Some are loaded only when first needed, so a door would start without them and fail later."""
    from zipfile import BadZipFile

    from fanlight.core import models

    for load, names in ((models.network, NETWORKS), (models.arrays, ARRAYS)):
        for name in names:
            try:
                load(name)
            except (OSError, ValueError, BadZipFile):
                return Check("Models", False, f"The model {name} is missing or damaged. {REINSTALL}.")
    return Check("Models", True, "All load.")


def _database(folder: Path, settings: Settings) -> Check:
    from fanlight.store import damage, people
    from fanlight.store.database import Store

    if not damage.is_damaged(folder):
        with Store(folder, url=settings.hub.database) as store:
            sound = Check("Database", True, f"Sound, with {people.count(store):,} people.")
        return next(iter(damage.checks(folder)), sound)
    return Check(
        "Database",
        False,
        "It is damaged. Stop Fanlight and use `fanlight restore`. Or, at a door, make the empty file"
        f" {folder / damage.MARK} and start it again: it then keeps what can be read.",
    )


def _camera(folder: Path, settings: Settings) -> Check:
    from fanlight.agent.picture import DESCRIPTIONS, blankness
    from fanlight.capture.choose import open_source
    from fanlight.store import damage

    try:
        with damage.in_use(folder, alone=True):
            pass
    except StoreError:
        return Check(
            "Camera", True, "Not tried, since Fanlight is running: its page and /healthz say how the camera is."
        )
    with open_source(settings.source, settings) as source:
        (giving_up := threading.Timer(15, source.interrupt)).start()
        frames = list(islice(source.frames(), 10))
        giving_up.cancel()
        if len(frames) < 2:
            return Check(
                "Camera",
                False,
                f"{source.last_error or 'It gives no frames'}. Check its cable and the setting `source`.",
            )
        image = frames[-1].load()
    if fault := blankness(image):
        return Check("Camera", False, f"{DESCRIPTIONS[fault]}. Take off the lens cap, or turn on a light.")
    return Check("Camera", True, f"{image.shape[1]} x {image.shape[0]} pixels.")


def _hub(folder: Path) -> Check:
    from fanlight.store.database import Store
    from fanlight.sync import joining, link
    from fanlight.sync.client import Client

    if not (joined := link.read(folder)):
        return Check("Hub", True, "This door has none.")
    with Client(joined, timeout=10) as client, Store(folder) as store:
        status = joining.status(store)
        try:
            client.greet()
        except FanlightError as error:
            if status.by_stick and isinstance(error, UnreachableError):
                return Check("Hub", True, f"This door syncs by USB stick. Waiting for one: {status.waiting}.")
            return Check("Hub", False, f"{error}. It is expected at {joined.url}: check that it runs, and the network.")
        return Check("Hub", True, f"It answers at {joined.url}. Waiting for it: {status.waiting}.")
