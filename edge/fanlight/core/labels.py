"""The names of the expressions, and of the methods that read them. It imports little, so that `--help` is quick."""

from typing import Literal, get_args

Expression = Literal["angry", "disgust", "fear", "happy", "sad", "surprise", "neutral"]
Method = Literal["default", "wld-hog", "pwld", "evidence", "regions", "robust-coding"]
LABELS: tuple[Expression, ...] = get_args(Expression)
METHOD_NAMES: tuple[Method, ...] = get_args(Method)

Direction = Literal["in", "out"]  # which way people go who face a door's camera
Mark = Literal["present", "late", "absent", "excused"]
MARKS: tuple[Mark, ...] = get_args(Mark)
REPORTS = ("below", "unseen", "unfinished", "class", "student", "marks")
