"""Counts as stacked bars."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from fanlight.core.labels import MARKS

MAX_LABELS = 7  # under the bars, on a phone
MIN_BARS = 5  # so that one bar is not as wide as the chart


@dataclass(frozen=True)
class Chart:
    """Bars, each with its label and its counts by series."""

    totals: dict[str, int]  # of each series, in the order of stacking
    labels: list[str]
    bars: list[Counter[str]]

    @classmethod
    def of(cls, series: Sequence[str], counts: Iterable[tuple[float, str, int]]) -> Self:
        """A day's counts, with a bar for each local hour."""
        hours = [Counter[str]() for _ in range(24)]
        for time, name, count in counts:
            hours[datetime.datetime.fromtimestamp(time).hour][name] += count
        labels = [f"{hour:02}:00" for hour in range(24)]
        return cls({name: sum(hour[name] for hour in hours) for name in series}, labels, hours)

    @classmethod
    def of_report(cls, counts: Mapping[str, Mapping[str, int]]) -> Self:
        bars = [Counter(each) for each in counts.values()]
        series = dict.fromkeys([*MARKS, *(name for bar in bars for name in bar)])
        return cls({name: sum(bar[name] for bar in bars) for name in series}, list(counts), bars)

    @property
    def highest(self) -> int:
        return max((bar.total() for bar in self.bars), default=0)

    @property
    def width(self) -> int:
        return max(len(self.bars), MIN_BARS)

    @property
    def is_sparse(self) -> bool:
        """Whether only the first, middle and last bars have room for a label."""
        return len(self.bars) > MAX_LABELS

    def ticks(self) -> list[str]:
        if self.is_sparse:
            return [self.labels[0], self.labels[len(self.labels) // 2], self.labels[-1]]
        return self.labels + [""] * (self.width - len(self.labels))

    def blocks(self) -> Iterable[tuple[int, str, int, float, float]]:
        """Bar, series, count; then top and height, in hundredths of the chart."""
        highest = self.highest
        for number, bar in enumerate(self.bars):
            top = 100.0
            for name in filter(bar.get, self.totals):
                height = 100 * bar[name] / highest
                top -= height
                yield number, name, bar[name], round(top, 2), round(height, 2)
