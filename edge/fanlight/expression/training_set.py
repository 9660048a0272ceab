"""The faces that a classifier learns from, with their mirrored, shifted and covered copies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

FOLDS = 3
ENOUGH = 4000  # faces; copies are made up to this many


@dataclass(frozen=True)
class TrainingSet:
    """Labelled faces to learn from, each with its person and its fold."""

    faces: np.ndarray
    labels: np.ndarray  # 0, 1, 2 ..., with none missing
    people: np.ndarray
    folds: np.ndarray

    @classmethod
    def of(cls, faces: np.ndarray, labels: np.ndarray, people: np.ndarray) -> Self:
        """Divide faces into folds. A person stays in one fold, unless that would leave some label wholly in one."""
        folds = np.unique(people, return_inverse=True)[1] % FOLDS
        if any(np.ptp(folds[labels == label]) == 0 for label in np.unique(labels)):
            folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % FOLDS
        return cls(faces, labels, people, folds)

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    def varied(self, most_copies: int, covered_share: float = 0) -> Self:
        """Copies of each face, of which every other one is mirrored, and all but the first two are shifted."""
        rng, count = np.random.default_rng(0), len(self.faces)
        copies = int(np.clip(ENOUGH // count, 1, most_copies))
        faces = []
        for copy in range(copies):
            for at, face in enumerate(self.faces):
                face = cv2.flip(face, 1) if (copy + at) % 2 else face
                face = _shifted(face, rng) if copy > 1 else face
                faces.append(_covered(face, rng) if rng.random() < covered_share else face)
        labels, people, folds = (np.tile(each, copies) for each in (self.labels, self.people, self.folds))
        return replace(self, faces=np.array(faces), labels=labels, people=people, folds=folds)

    def described_by(self, describe: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        kind = np.dtype((np.float32, describe(self.faces[0]).shape))
        return np.fromiter(map(describe, self.faces), kind, len(self.faces))

    def held_out(self, score: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Each face's scores from a model that never saw it. `score` gets the faces to learn from, and to score."""
        tested = [self.folds == fold for fold in np.unique(self.folds)]
        scores = np.concatenate([score(~each, each) for each in tested])
        return scores[np.argsort(np.concatenate([np.flatnonzero(each) for each in tested]))]


def _shifted(face: np.ndarray, rng: "np.random.Generator") -> np.ndarray:
    """A face as it would be if its landmarks had been found a little elsewhere."""
    height, width = face.shape
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 2), rng.normal(1, 0.035))
    warp[:, 2] = warp[:, 2] + rng.normal(0, 1.5, 2)
    return cv2.warpAffine(face, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _covered(face: np.ndarray, rng: "np.random.Generator") -> np.ndarray:
    """A face under an oval or a box of mottled cloth, anywhere and of any proportions."""
    size = face.shape[::-1]
    outline = (tuple(rng.uniform(0.1, 0.9, 2) * size), tuple(rng.uniform(30, 130, 2)), rng.normal(0, 10))
    covered = np.zeros_like(face)
    if rng.random() < 0.5:
        cv2.ellipse(covered, outline, (1,), cv2.FILLED)
    else:
        cv2.fillConvexPoly(covered, cv2.boxPoints(outline).astype(np.int32), (1,))
    weave = rng.normal(rng.uniform(10, 245), rng.uniform(2, 25), rng.integers(3, 16, 2))
    return cv2.equalizeHist(np.where(covered, cv2.resize(weave, size).clip(0, 255).astype(np.uint8), face))
