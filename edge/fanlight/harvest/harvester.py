"""Decides where in a frame to look for faces, and looks there."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from fanlight.core.images import resized
from fanlight.core.settings import Settings
from fanlight.core.values import Box, Face
from fanlight.harvest.detector import SAME_FACE, distinct, is_distinct
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.light import compensate
from fanlight.harvest.motion import Background, has_solid_change, regions
from fanlight.harvest.skin import ovals, skin
from fanlight.harvest.zone import watched_cells

SWEEP_SECONDS = 0.39  # all that moves is searched this often, whatever its colour
STILL_SWEEP_SECONDS = 1.0  # and what differs from the background but stands still, this often
OVAL_SECONDS = SWEEP_SECONDS / 2  # between two sweeps, skin ovals are looked for this often
MAX_OVALS = 3
FOLLOWED_FROM = 0.85  # of the smallest face that counts, so that a track exists by the time that it does
MIN_CHANGED = 0.2  # of a new face's box; less is a poster that somebody walked past


@dataclass
class Harvest:
    """What one look at a frame found, in the frame's pixels."""

    regions: list[Box] = field(default_factory=list)
    ovals: list[Box] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)


@dataclass(frozen=True)
class HarvestOverlay:
    """The thesis's steps on one frame, for a person to see. The masks are smaller than the frame."""

    changed: np.ndarray
    skin: np.ndarray
    ovals: list[Box]


def smallest_face(settings: Settings, width: int, height: int) -> float:
    """The height in pixels that a face must reach to count, in a picture of this size."""
    return settings.smallest_face or 1.5 * min(height, width) ** 0.5


class Harvester:
    """Harvests frames of one size. The first is taken for the empty scene."""

    def __init__(self, finder: FaceFinder, settings: Settings, first: np.ndarray, time: float) -> None:
        height, width = first.shape[:2]
        self.shape = first.shape
        self.smallest_face = smallest_face(settings, width, height)
        self._finder, self._threshold = finder, settings.change_threshold
        self._cell = max(round(self.smallest_face / 4.5), 2)  # pixels on each side of a cell of the background
        self._cells = max(width // self._cell, 1), max(height // self._cell, 1)
        self._watched = watched_cells(self._cells, settings.zone, settings.ignore)
        self._background = Background(self._small(first)[1], time, settings.change_threshold, self._watched)
        self._swept = self._swept_still = self._searched = -np.inf

    def look(self, image: np.ndarray, time: float, expected: Sequence[Box] = ()) -> Harvest:
        """Find the faces in one frame. `expected` are the places where tracked faces should now be."""
        half_cells, cells = self._small(image)
        self._background.update(cells, time, (_body(box).scaled(1 / self._cell) for box in expected))
        changed = regions(self._background.changed, margin=2)
        if not changed and not expected:
            return Harvest()
        found = Harvest([box.scaled(self._cell).within(image) for box in changed])

        followed = [self._finder.follow(image, box) for box in expected]
        faces = [face for face in followed if face and self._is_watched(face.box)]
        swept = self._due_for_sweep(changed, found.regions, time)
        lost = (box for box, face in zip(expected, followed, strict=True) if not face)
        spots = [box for box in lost if _needs_own_search(box, swept, faces)]
        if swept:
            self._searched = time
        elif time - self._searched >= OVAL_SECONDS and self._background.moving.any():
            self._searched, found.ovals = time, self._overlay(half_cells).ovals
            spots += [oval for oval in found.ovals if not any(oval.overlap(box) for box in expected)][:MAX_OVALS]

        detector, smallest = self._finder.detector, self.smallest_face * FOLLOWED_FROM
        proposals = [face for region in swept for face in detector.search(image, region, smallest)]
        proposals += [face for spot in spots for face in detector.search_near(image, spot)]
        news = (face for face in proposals if is_distinct(face, faces) and self._counts(face.box, expected))
        found.faces = distinct(faces + self._finder.confirm(image, news))
        return found

    def may_differ_by_a_person(self, first: np.ndarray, second: np.ndarray) -> bool:
        """Compares two frames, some time apart. It leaves the background alone."""
        return has_solid_change(self._small(first)[1], self._small(second)[1], self._threshold, self._watched)

    def _small(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns, rows = self._cells
        # Without smoothing: 16 samples for each cell quieten the noise enough, and an idle door does little else.
        half_cells = cv2.resize(image[: rows * self._cell, : columns * self._cell], (columns * 2, rows * 2))
        return half_cells, resized(half_cells, self._cells)

    def _due_for_sweep(self, in_cells: list[Box], in_pixels: list[Box], time: float) -> list[Box]:
        if time - self._swept_still >= STILL_SWEEP_SECONDS:
            self._swept = self._swept_still = time
            return in_pixels
        if time - self._swept < SWEEP_SECONDS:
            return []
        self._swept = time
        moving = self._background.moving
        return [box for cells, box in zip(in_cells, in_pixels, strict=True) if moving[cells.slices()].any()]

    def overlay(self, image: np.ndarray) -> HarvestOverlay:
        """The harvester's steps on the frame that was last looked at."""
        return self._overlay(self._small(image)[0])

    def _overlay(self, half_cells: np.ndarray) -> HarvestOverlay:
        changed = self._background.changed.repeat(2, axis=0).repeat(2, axis=1)
        skin_mask = skin(compensate(half_cells)) * changed
        found = ovals(skin_mask, self.smallest_face * FOLLOWED_FROM * 2 / self._cell)
        return HarvestOverlay(changed, skin_mask, [box.scaled(self._cell / 2) for box in found])

    def _is_watched(self, box: Box) -> bool:
        return _share(self._watched, box.scaled(1 / self._cell)) >= 0.5

    def _counts(self, box: Box, expected: Sequence[Box]) -> bool:
        is_changed = _share(self._background.changed, box.scaled(1 / self._cell)) >= MIN_CHANGED
        return self._is_watched(box) and (is_changed or any(box.overlap(other) > 0.5 for other in expected))


def _needs_own_search(lost: Box, swept: list[Box], faces: list[Face]) -> bool:
    """A sweep covers the place of a lost face, and there is nothing to find behind another face."""
    is_swept = any(lost.overlap(region) > 0.9 for region in swept)
    return not is_swept and all(lost.overlap(face.box) < SAME_FACE for face in faces)


def _share(mask: np.ndarray, box: Box) -> float:
    part = mask[box.slices()]
    return np.count_nonzero(part) / max(part.size, 1)


def _body(face: Box) -> Box:
    return Box(face.x - 1.5 * face.width, face.y - 0.5 * face.height, 4 * face.width, 9 * face.height)
