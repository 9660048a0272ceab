"""How marks are added up into a percentage."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

MEANING = (
    "The percentage is the share of lessons, less those excused, at which staff did not mark them absent."
    " So it is the same whether or not a camera can name them, and is an upper limit while any are unmarked."
)


def percent(lessons: int, absent: int, excused: int) -> float:
    return round(100 * (lessons - excused - absent) / (lessons - excused), 1)


@dataclass(frozen=True)
class Tally:
    """How many lessons have each mark."""

    COLUMNS = ("percent", "lessons", "present", "late", "absent", "excused", "unmarked")

    present: int = 0
    late: int = 0
    absent: int = 0
    excused: int = 0
    unmarked: int = 0

    @classmethod
    def of(cls, marks: Iterable[str]) -> Self:
        return cls(**Counter(marks))

    @property
    def lessons(self) -> int:
        return sum(vars(self).values())

    @property
    def percent(self) -> float | None:
        """The attendance percentage, or None until there is a mark to go by."""
        return percent(self.lessons, self.absent, self.excused) if self.present or self.late or self.absent else None

    def as_json(self) -> dict[str, float | None]:
        return {column: getattr(self, column) for column in self.COLUMNS}
