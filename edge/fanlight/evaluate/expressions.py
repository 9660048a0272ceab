"""Scores expression classifiers on bare and covered faces."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, LeaveOneOut

from fanlight.core import models
from fanlight.core.errors import FanlightError
from fanlight.core.labels import LABELS
from fanlight.evaluate.expression_baseline import fit_baseline
from fanlight.evaluate.expression_sets import Sample
from fanlight.evaluate.occlusions import CONDITIONS, SHARES, TYPICAL, under
from fanlight.expression.methods import METHODS
from fanlight.expression.preprocess import normalised
from fanlight.expression.reader import Reader as ExpressionReader

BASELINE = "plain-svm"

Reader = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from a grey photo and its landmarks, to probabilities
Learner = Callable[[list[Sample]], Reader]
Fold = tuple[np.ndarray, np.ndarray]  # the samples to learn from, and those to score


def _reader(probabilities: Callable[[np.ndarray], np.ndarray]) -> Reader:
    return lambda grey, landmarks: probabilities(normalised(grey, landmarks))


def _fitted(method: str, samples: list[Sample]) -> Reader:
    faces, labels = np.array([each.face() for each in samples]), np.array([each.label for each in samples])
    if method == BASELINE:
        return _reader(fit_baseline(faces, labels))
    return _reader(METHODS[method].fit(faces, labels, [each.person for each in samples]).probabilities)


def learners() -> dict[str, Learner]:
    """The methods to compare, each to be fitted anew in each fold."""
    return {method: partial(_fitted, method) for method in (*METHODS, BASELINE)}


def installed(data_folder: Path) -> dict[str, Learner]:
    """The classifiers as a site has them. They learn nothing here."""

    def load(method: str, _: list[Sample]) -> Reader:
        reader = ExpressionReader(method, models.network, models.arrays, partial(models.site_arrays, data_folder))
        return lambda grey, landmarks: reader.read(grey, landmarks).probabilities

    return {method: partial(load, method) for method in ("default", *METHODS)}


def folds_by_person(samples: list[Sample], count: int) -> list[Fold]:
    people = [sample.person for sample in samples]
    if len(set(people)) < 2:
        raise FanlightError("Folds need two people or more. Start each photo's name with its person, as in ann_1.jpg")
    return list(GroupKFold(min(count, len(set(people)))).split(people, groups=people))


def folds_by_photo(samples: list[Sample]) -> list[Fold]:
    if len(samples) < 2:
        raise FanlightError("Leaving one photo out needs more than one photo")
    return list(LeaveOneOut().split(samples))


def all_at_once(samples: list[Sample]) -> list[Fold]:
    return [(np.arange(0), np.arange(len(samples)))]


@dataclass(frozen=True)
class ExpressionResult:
    """One expression method's answers, on bare faces and under each cover."""

    method: str
    confusions: dict[str, np.ndarray]  # by condition; a row is a true label, and a column an answer

    def accuracy(self, condition: str) -> float:
        return float(100 * self.confusions[condition].trace() / self.confusions[condition].sum())

    def figures(self) -> dict[str, Any]:
        clean = self.confusions["clean"]
        shown = clean.sum(1) > 0
        figures = {
            "clean": self.accuracy("clean"),
            "balanced": 100 * np.mean(clean.diagonal()[shown] / clean.sum(1)[shown]),
            **{condition: self.accuracy(condition) for condition in TYPICAL},
            "occluded": np.mean([self.accuracy(condition) for condition in TYPICAL]),
            **{condition: self.accuracy(condition) for condition in SHARES},
        }
        return {"method": self.method} | {name: round(float(figure), 1) for name, figure in figures.items()}


def _confusions(read: Reader, samples: list[Sample], tested: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(CONDITIONS), len(LABELS), len(LABELS)), int)
    for at in tested:
        sample, rng = samples[at], np.random.default_rng(at)  # every method meets the same covers
        for place, condition in enumerate(CONDITIONS):
            answer = read(under(condition, sample.grey, sample.landmarks, rng), sample.landmarks).argmax()
            counts[place, sample.label, answer] += 1
    return counts


def evaluate(samples: list[Sample], methods: dict[str, Learner], folds: Iterable[Fold]) -> list[ExpressionResult]:
    totals = dict.fromkeys(methods, np.zeros(1, int))
    for taught, tested in folds:
        for method, learn in methods.items():
            totals[method] = totals[method] + _confusions(learn([samples[at] for at in taught]), samples, tested)
    return [ExpressionResult(method, dict(zip(CONDITIONS, counts, strict=True))) for method, counts in totals.items()]
