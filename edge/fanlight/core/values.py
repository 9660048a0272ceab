"""The values that pass between stages. Images are 8-bit BGR arrays, and times are in seconds."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np


class Box(NamedTuple):
    """An upright rectangle in a picture, in pixels from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def scaled(self, factor: float) -> "Box":
        return Box(self.x * factor, self.y * factor, self.width * factor, self.height * factor)

    def grown(self, margin: float) -> "Box":
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def __and__(self, other: "Box") -> "Box":
        """The part that lies in both; its area is 0 if there is none."""
        return Box(max(self.x, other.x), max(self.y, other.y), *self._shared_sides(other))

    def _shared_sides(self, other: "Box") -> tuple[float, float]:
        # Without calls to min and max, since a busy frame asks this hundreds of times.
        (x, y, width, height), (other_x, other_y, other_width, other_height) = self, other
        right, bottom, other_right, other_bottom = x + width, y + height, other_x + other_width, other_y + other_height
        across = (right if right < other_right else other_right) - (x if x > other_x else other_x)
        down = (bottom if bottom < other_bottom else other_bottom) - (y if y > other_y else other_y)
        return across if across > 0 else 0, down if down > 0 else 0

    def __or__(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Box(left, top, right - left, bottom - top)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the other."""
        across, down = self._shared_sides(other)
        return across * down and across * down / min(self.area, other.area)

    def within(self, image: np.ndarray) -> "Box":
        return self & Box(0, 0, image.shape[1], image.shape[0])

    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, to index an image with."""
        x, y, width, height = self
        return slice(max(round(y), 0), max(round(y + height), 0)), slice(max(round(x), 0), max(round(x + width), 0))

    def rounded(self) -> list[int]:
        return [round(number) for number in self]


@dataclass(frozen=True, eq=False)
class Face:
    """A face that was found in a picture."""

    box: Box
    landmarks: np.ndarray  # 5 x 2, left to right in the picture: eyes, nose tip, mouth corners
    score: float  # how sure the detector is, 0 to 1


class Candidate(NamedTuple):
    """Someone whom a face may be of."""

    person: str
    score: float


class WhyNot(StrEnum):
    """Why a face was given no name. Where several apply, the first of these is given."""

    STALE_GALLERY = "stale_gallery"  # the door has been too long without its hub
    EMPTY_GALLERY = "empty_gallery"
    COVERED = "covered"  # the score is too low, and the face is masked
    UNCLEAR = "unclear"  # the score is too low, and the face is blurred, dark, turned or partly hidden
    RESEMBLES_MANY = "resembles_many"  # the score would do, but for how many others score highly too
    LOW_SCORE = "low_score"
    CLOSE_RUNNER_UP = "close_runner_up"  # see `Match.runner_up`
    RAISED_MINIMUM = "raised_minimum"  # someone else was once taken for this person, who now needs more
    FACES_DISAGREE = "faces_disagree"  # most faces of a passage point to someone else, or to nobody


@dataclass(frozen=True)
class Match:
    """Who a face is, or why that cannot be said."""

    person: str | None
    candidates: list[Candidate]  # best first, also when nobody is named
    needed: float  # the score that a name took
    why_not: WhyNot | None = None  # None if someone is named

    @property
    def runner_up(self) -> Candidate | None:
        return self.candidates[1] if len(self.candidates) > 1 else None

    @property
    def score(self) -> float:
        return self.candidates[0].score if self.candidates else 0.0


class InView(NamedTuple):
    """A face in the picture now."""

    box: Box
    person: str | None  # once they are known
    flag: str | None = None  # the expression, if it is one that the site flags
    covered: tuple[str, ...] = ()  # of eyes, mouth, left and right
    held: bool = False  # it seems to be a photo of someone enrolled, who is then not named


@dataclass(frozen=True, eq=False)
class Passage:
    """One walk through the door. `frame`, `box` and `time` are those of its best face."""

    person: str | None
    score: float
    frame: int
    box: Box
    time: float
    first_frame: int
    last_frame: int
    thumbnail: np.ndarray | None  # never of a stranger
    expression: str | None = None  # None when unsure, or when expressions are off
    flagged: bool = False
    covered: tuple[str, ...] = ()
    sharpness: float = 1  # 0 to 1
    brightness: float = 128  # the face's mean grey level
    held_for: str | None = None  # whom a suspected photo shows; `person` is then None
    entered: bool = True  # False if they were seen, but did not come through

    @property
    def held(self) -> bool:
        return self.held_for is not None

    def anonymous(self) -> Self:
        return replace(self, person=None, held_for=None, thumbnail=None)
