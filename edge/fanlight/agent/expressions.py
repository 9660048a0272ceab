"""What a visit's faces show, and whether the site flags it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import cv2

from fanlight.core import models
from fanlight.core.settings import ExpressionSettings
from fanlight.expression.reader import Reader, Reading
from fanlight.harvest.align import ALIGNED

if TYPE_CHECKING:  # `fanlight expression` needs no gallery
    from fanlight.agent.visits import Shot, Visit

BEST_FACES = 2
LIVE_SECONDS = 0.7  # between the faces that the live view reads


def site_reader(folder: Path, method: str) -> Reader:
    return Reader(method, models.network, models.arrays, partial(models.site_arrays, folder))


class Shown(NamedTuple):
    """A visit's expression, as it is reported."""

    expression: str | None = None
    flagged: bool = False
    covered: tuple[str, ...] = ()


class Expressions:
    """Reads the expressions of visits. A face is read only when it is asked about, and only once."""

    def __init__(self, reader: Reader | None, settings: ExpressionSettings) -> None:
        self._settings, self._readings = settings, WeakKeyDictionary["Shot", Reading]()
        self._reader, self._shown = reader, WeakKeyDictionary["Visit", "Shot"]()

    def over(self, visit: "Visit") -> Shown:
        return self._judge(visit.shots[:BEST_FACES])

    def now(self, visit: "Visit") -> Shown:
        if not (latest := visit.latest):
            return Shown()
        shown = self._shown.setdefault(visit, latest)
        if latest.sighting.time - shown.sighting.time >= LIVE_SECONDS:
            shown = self._shown[visit] = latest
        return self._judge([shown])

    def _judge(self, shots: list["Shot"]) -> Shown:
        if not self._reader or not shots:
            return Shown()
        for shot in shots:
            if shot not in self._readings:
                grey = cv2.cvtColor(shot.sighting.crop, cv2.COLOR_BGR2GRAY)
                self._readings[shot] = self._reader.read(grey, ALIGNED, steady=False)
        reading = Reading.of_several([self._readings[shot] for shot in shots], [shot.weight for shot in shots])
        flagged = reading.expression in self._settings.flag and reading.confidence >= self._settings.flag_confidence
        return Shown(reading.expression, flagged, reading.covered)
