"""How to aim and light the camera better, from recent passages, or from why there are none."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from fanlight.agent.doorway import Doorway
from fanlight.agent.misses import Miss, closer_look
from fanlight.capture.source import Differs, Frame
from fanlight.core.checks import Check
from fanlight.core.values import Passage

REMEMBERED, MIN_PASSAGES = 50, 3
SMALL, SOFT, DARK = 80, 0.5, 60  # pixels high; of sharpness; of grey level
BACKLIT = 2.5  # times as bright as a face
NEARER = f"They need {SMALL}: move the camera nearer, or use a narrower lens."
LOOK_SECONDS = 0.4  # between closer looks
MAX_UNWATCHED_LOOKS = 40  # each costs several frames' work, so after these they go on only for the Set-up page
MIN_MISSES, MIN_EMPTY_MISSES = 3, 12  # that agree on a face; that found none
SETTLE_SECONDS = 4  # every walk begins too far off, and must have time to come near


class FilmingSample(NamedTuple):
    """How well one passage was filmed. Nothing here says who it was."""

    height: float
    sharpness: float
    brightness: float
    highlights: float  # the level that the brightest fifth of the picture passes

    @classmethod
    def of(cls, passage: Passage, scene: np.ndarray | None) -> Self:
        levels = np.zeros(1) if scene is None else np.sort(scene[::16, ::16, 1], axis=None)
        return cls(passage.box.height, passage.sharpness, passage.brightness, float(levels[len(levels) * 4 // 5]))


class Advisor:
    """Gathers what the Set-up page's advice rests on. The pipeline feeds it, and any thread may ask or restart it."""

    def __init__(self, rotation: int) -> None:
        self._rotation, self._smallest_face = rotation, 0.0
        self._samples, self._misses = deque[FilmingSample](maxlen=REMEMBERED), deque[Miss](maxlen=REMEMBERED)
        self._looks, self._now = 0, 0.0
        self._previous: Frame | None = None

    @property
    def passages(self) -> int:
        return len(self._samples)

    def restart(self) -> None:
        """Forget everything, as the camera has been moved."""
        self._samples.clear()
        self._misses.clear()
        self._looks = 0

    def add(self, passage: Passage, scene: np.ndarray | None) -> None:
        self._samples.append(FilmingSample.of(passage, scene))

    def look(self, frame: Frame, doorway: Doorway, differs: Differs, is_setting_up: bool) -> None:
        """Until there are enough passages, look closer at movement in which no face counts."""
        self._now, self._smallest_face = frame.time, doorway.watcher.smallest_face
        if has_face := any(visit.is_a_face and visit.tallest >= self._smallest_face for visit in doorway.visits):
            self._misses.clear()
        is_wanted = self.passages < MIN_PASSAGES and (is_setting_up or self._looks < MAX_UNWATCHED_LOOKS)
        if has_face or not is_wanted or not doorway.watcher.sees_change:
            self._previous = None
        elif not (previous := self._previous) or frame.time - previous.time >= LOOK_SECONDS:
            self._previous = frame
            if previous and differs(previous, frame):  # and not just the light, or a clock in the picture
                self._looks += 1
                if miss := closer_look(frame.load(), doorway.watcher, frame.time):
                    self._misses.append(miss)

    def checks(self) -> list[Check]:
        """The advice, as lines of health. Empty while there is too little to go by."""
        samples, misses = self._samples.copy(), self._misses.copy()
        if len(samples) >= MIN_PASSAGES:
            return _about_passages(samples)
        return self._about_misses(misses) if misses and self._now - misses[0].time >= SETTLE_SECONDS else []

    def _about_misses(self, misses: Sequence[Miss]) -> list[Check]:
        turns = Counter(miss.turn for miss in misses if miss.height)
        turn, count = turns.most_common(1)[0] if turns else (0, 0)
        tallest = max((miss.height for miss in misses if miss.height and not miss.turn), default=0)
        if count >= MIN_MISSES and turn:
            remedy = f"Set camera.rotation to {(self._rotation + turn) % 360}, and restart the door."
            return [
                Check("Rotation", False, f"The camera is {'upside down' if turn == 180 else 'on its side'}. {remedy}")
            ]
        if count >= MIN_MISSES and tallest < 1.2 * self._smallest_face:
            words = f"Faces are too small to count: they reach only about {tallest:.0f} pixels. {NEARER}"
            return [Check("Face size", False, words)]
        if len(misses) >= MIN_EMPTY_MISSES:
            remedy = "People must walk towards the camera, in good light, with their faces inside the zone."
            return [Check("Faces", False, f"Something moves, but no face counts. {remedy}")]
        return []


def _about_passages(samples: Sequence[FilmingSample]) -> list[Check]:
    usual = FilmingSample(*np.median(samples, axis=0))
    size = f"Faces are about {usual.height:.0f} pixels high."
    if usual.highlights > BACKLIT * usual.brightness:
        light = Check(
            "Light",
            False,
            "Faces are much darker than what is behind them. Aim away from the glass, or put a lamp by the camera.",
        )
    elif usual.brightness < DARK:
        light = Check("Light", False, "Faces are dark. Put a lamp by the camera.")
    else:
        light = Check("Light", True, "Faces are well lit.")
    return [
        Check("Face size", True, size) if usual.height >= SMALL else Check("Face size", False, f"{size} {NEARER}"),
        Check("Blur", True, "Faces are sharp.")
        if usual.sharpness >= SOFT
        else Check(
            "Blur", False, "Faces are blurred. Clean the lens, check the focus, or add light for a shorter exposure."
        ),
        light,
    ]
