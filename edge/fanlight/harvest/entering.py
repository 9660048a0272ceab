"""Tells from a face's track whether the person came through the door, or was only seen."""

import math
import statistics
from collections import deque
from dataclasses import dataclass

import numpy as np

from fanlight.core.settings import Line
from fanlight.harvest.tracks import Sighting

SMOOTHED = 3  # a face's height is the median of this many looks
MIN_GROWTH = 1.3  # of a face that came nearer, from its smallest to its last
MIN_KEPT = 0.75  # of its greatest height; a face that ends smaller has gone back
LAST_SECONDS = 0.8
MIN_PACE = 0.12  # growth of the log of the height in a second, for someone who is still walking


@dataclass(frozen=True)
class _Point:
    """Where a face was in one frame, and how large."""

    time: float
    place: tuple[float, float]  # as shares of the frame's width and height
    height: float
    at_edge: bool


class Route:
    """Where one person's face began, how near it came, and how it was moving when last seen."""

    def __init__(self) -> None:
        self._first: _Point | None = None
        self._recent = deque[_Point]()
        self._smallest, self._tallest = math.inf, 0.0

    def see(self, face: Sighting, image: np.ndarray) -> None:
        (x, y), (height, width) = face.box.centre, image.shape[:2]
        self._recent.append(point := _Point(face.time, (x / width, y / height), face.box.height, face.at_edge))
        self._first = self._first or point
        while len(self._recent) > SMOOTHED and face.time - self._recent[0].time > LAST_SECONDS:
            self._recent.popleft()
        height = statistics.median(each.height for each in list(self._recent)[-SMOOTHED:])
        self._smallest, self._tallest = min(self._smallest, height), max(self._tallest, height)

    def absorb(self, earlier: "Route") -> None:
        """Take in an earlier stretch of the same person's walk."""
        self._first = min(filter(None, [self._first, earlier._first]), key=lambda point: point.time)
        self._smallest, self._tallest = min(self._smallest, earlier._smallest), max(self._tallest, earlier._tallest)

    def came_through(self, line: Line | None) -> bool:
        """Whether the person came through the door.

        With a line, the face must end inside it, having crossed it or, if first seen inside, having come nearer.
        """
        assert self._first
        if line is None:
            return self._came_nearer() and self._went_on()
        crossed = not is_inside(self._first.place, line)
        return is_inside(self._recent[-1].place, line) and (crossed or self._came_nearer())

    def _came_nearer(self) -> bool:
        last = max(point.height for point in list(self._recent)[-SMOOTHED:])
        return last >= MIN_GROWTH * self._smallest and last >= MIN_KEPT * self._tallest

    def _went_on(self) -> bool:
        """Whether they kept walking.

        Someone who turns back first stops, in view. Others leave the picture, or are hidden in mid stride.
        """
        times, heights = zip(*((point.time, math.log(point.height)) for point in self._recent), strict=True)
        is_walking = len(set(times)) > 1 and statistics.linear_regression(times, heights).slope >= MIN_PACE
        return is_walking or self._recent[-1].at_edge


def is_inside(place: tuple[float, float], line: Line) -> bool:
    """Inside is on the right, going from the line's first point to its second: below a line drawn left to right."""
    (x1, y1), (x2, y2) = line
    return (x2 - x1) * (place[1] - y1) > (y2 - y1) * (place[0] - x1)
