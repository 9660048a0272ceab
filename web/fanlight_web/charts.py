"""A day's counts as stacked bars, one for each local hour."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Chart:
    totals: dict[str, int]  # of each series, in the order of stacking
    hours: list[Counter[str]]

    @classmethod
    def of(cls, series: Sequence[str], counts: Iterable[tuple[float, str, int]]) -> Self:
        hours = [Counter[str]() for _ in range(24)]
        for time, name, count in counts:
            hours[datetime.datetime.fromtimestamp(time).hour][name] += count
        return cls({name: sum(hour[name] for hour in hours) for name in series}, hours)

    @property
    def highest(self) -> int:
        return max(hour.total() for hour in self.hours)

    def blocks(self) -> Iterable[tuple[int, str, int, float, float]]:
        """Hour, series, count; then top and height, in hundredths of the chart."""
        for number, hour in enumerate(self.hours):
            top = 100.0
            for name in filter(hour.get, self.totals):
                height = 100 * hour[name] / self.highest
                top -= height
                yield number, name, hour[name], round(top, 2), round(height, 2)
