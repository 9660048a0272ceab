"""Whether expressions are read, which raise a flag, and what is kept of them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from fanlight.core.sections.section import Section

Expression = Literal["angry", "disgust", "fear", "happy", "sad", "surprise", "neutral"]
Method = Literal["default", "wld-hog", "pwld", "evidence", "regions", "robust-coding"]


@dataclass(frozen=True)
class ExpressionSettings(Section):
    enabled: bool = True
    method: Method = "default"
    flag: tuple[Expression, ...] = ("angry", "fear", "sad")
    flag_confidence: Annotated[float, Interval(ge=0.6, le=1)] = 0.7
    keep_with_names: bool = False
