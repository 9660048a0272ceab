"""The thesis's background difference, on a small copy of the frame."""

from collections.abc import Iterable

import cv2
import numpy as np

from fanlight.core.values import Box

FOLLOW_SECONDS = 3  # how fast the background follows the light where nothing stands
FORGET_SECONDS = 120  # a change without a face, such as a parcel, is background after standing this long
NOISE_LEVELS = 3.0
MIN_CELLS = 9  # less than the smallest face covers


def _differs(first: np.ndarray, second: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    channels = cv2.compare(cv2.absdiff(first, second), threshold, cv2.CMP_GT)
    return cv2.cvtColor(channels, cv2.COLOR_BGR2GRAY) > 0


class Background:
    """The empty scene. After `update`, `changed` marks what differs from it and `moving` what has just moved."""

    def __init__(self, small: np.ndarray, time: float, threshold: float, watched: np.ndarray) -> None:
        self._scene = small.astype(np.float32)
        self._previous, self._time = self._scene.copy(), time
        self._still_since = np.full(small.shape[:2], time)
        self._threshold, self._watched = threshold, watched
        self.changed = self.moving = np.zeros(small.shape[:2], bool)

    def update(self, small: np.ndarray, time: float, people: Iterable[Box] = ()) -> None:
        """Take in a frame. The background never absorbs what lies in `people`, however long it stays."""
        frame = small.astype(np.float32)
        exposure = self._exposure_change(frame)
        if exposure != 1:
            self._scene *= exposure
            self._previous *= exposure
        # By Weber's law a visible change is a share of the brightness, so a dim door needs no setting of its own.
        threshold = self._scene * np.float32(self._threshold)
        threshold += np.float32(NOISE_LEVELS)
        self.changed = _differs(frame, self._scene, threshold) & self._watched
        self.moving = _differs(frame, self._previous, threshold) & self._watched

        self._still_since[self.moving | ~self.changed] = time
        for box in people:
            self._still_since[box.slices()] = time
        forgotten = self._still_since < time - FORGET_SECONDS
        if forgotten.any():
            self._scene[forgotten] = frame[forgotten]
        empty = (~self.changed).view(np.uint8)
        cv2.accumulateWeighted(frame, self._scene, min((time - self._time) / FOLLOW_SECONDS, 1), empty)
        self._previous, self._time = frame, time

    def _exposure_change(self, frame: np.ndarray) -> np.float32:
        """How much the whole picture has brightened, as when a camera adjusts; 1 unless most of it agrees."""
        ratios = np.sort(((frame[::4, ::4, 1] + 1) / (self._scene[::4, ::4, 1] + 1))[self._watched[::4, ::4]])
        if not len(ratios):
            return np.float32(1)
        middle = ratios[len(ratios) // 2]
        agreeing = np.count_nonzero(np.abs(ratios / middle - 1) < 0.06) / len(ratios)
        return middle if agreeing > 0.5 and abs(middle - 1) > 0.02 else np.float32(1)


def has_solid_change(first: np.ndarray, second: np.ndarray, threshold: float, watched: np.ndarray) -> bool:
    """Whether two small frames differ by a patch that is as thick as a face, unlike a shaking edge or a clock."""
    (background := Background(first, 0, threshold, watched)).update(second, 0)
    # Highlights and deep shadows do not follow a change of exposure as the rest does, but they move by few levels.
    changed = background.changed & (cv2.absdiff(first, second).max(2) > threshold * first.mean())
    return bool(cv2.erode(changed.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)).any())


def regions(mask: np.ndarray, margin: float) -> list[Box]:
    """Smallest rectangles round the patches of a mask, with a margin; those that then touch are joined."""
    if np.count_nonzero(mask) < MIN_CELLS:
        return []
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    waiting = [
        Box(*sides).grown(margin) for sides in map(cv2.boundingRect, contours) if sides[2] * sides[3] >= MIN_CELLS
    ]
    joined: list[Box] = []
    while waiting:
        box = waiting.pop()
        if touching := next((other for other in joined if box.overlap(other)), None):
            joined.remove(touching)
            waiting.append(box | touching)
        else:
            joined.append(box)
    return joined
