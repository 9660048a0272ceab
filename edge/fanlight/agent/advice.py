"""How to aim and light the camera better, from recent passages."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from fanlight.core.checks import Check
from fanlight.core.values import Passage

REMEMBERED, MIN_PASSAGES = 50, 3
SMALL, SOFT, DARK = 80, 0.5, 60  # pixels high; of sharpness; of grey level
BACKLIT = 2.5  # times as bright as a face


class Sample(NamedTuple):
    """Nothing here says who it was."""

    height: float
    sharpness: float
    brightness: float
    highlights: float  # the level that the brightest fifth of the picture passes

    @classmethod
    def of(cls, passage: Passage, scene: np.ndarray | None) -> Self:
        levels = np.zeros(1) if scene is None else np.sort(scene[::16, ::16, 1], axis=None)
        return cls(passage.box.height, passage.sharpness, passage.brightness, float(levels[len(levels) * 4 // 5]))


def advice(samples: Sequence[Sample]) -> list[Check]:
    """None until a few people have walked through."""
    if len(samples) < MIN_PASSAGES:
        return []
    usual = Sample(*np.median(samples, axis=0))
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
        Check("Face size", True, size)
        if usual.height >= SMALL
        else Check("Face size", False, f"{size} They need {SMALL}: move the camera nearer, or use a narrower lens."),
        Check("Blur", True, "Faces are sharp.")
        if usual.sharpness >= SOFT
        else Check(
            "Blur", False, "Faces are blurred. Clean the lens, check the focus, or add light for a shorter exposure."
        ),
        light,
    ]
