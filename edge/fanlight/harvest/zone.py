"""The part of the scene that is watched."""

from collections.abc import Sequence

import cv2
import numpy as np

Polygon = Sequence[Sequence[float]]  # corners, as shares of the frame's width and height


def watched_cells(size: tuple[int, int], zone: Polygon | None, ignored: Sequence[Polygon]) -> np.ndarray:
    """A mask of this width and height: inside the zone, or everywhere without one, less the ignored parts."""
    mask = np.full(size[::-1], zone is None, np.uint8)
    for polygon, value in [*([(zone, 1)] if zone else []), *((part, 0) for part in ignored)]:
        cv2.fillPoly(mask, [np.rint((np.array(polygon) * size - 0.5) * 16).astype(np.int32)], (value,), shift=4)
    return mask.view(bool)


def has_room(size: tuple[int, int], zone: Polygon | None, ignored: Sequence[Polygon], face_height: float) -> bool:
    """Whether a face of this height fits wholly in what is watched of a picture of this width and height."""
    rows, columns = 8, 6  # cells in a face
    cells = max(round(size[0] * rows / face_height), 1), max(round(size[1] * rows / face_height), 1)
    watched, face = watched_cells(cells, zone, ignored).view(np.uint8), np.ones((rows, columns), np.uint8)
    return bool(cv2.erode(watched, face, borderValue=(0,)).any())
