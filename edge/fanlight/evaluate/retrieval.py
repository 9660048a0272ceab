"""The retrieval thesis's experiments: each descriptor, with and without light compensation, under each search."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import get_args

import numpy as np

from fanlight.evaluate.faces import Faces
from fanlight.features.fusion import hog_vector, lbp_vector, unit
from fanlight.gallery import clusters
from fanlight.gallery.index import Block, Index, Way
from fanlight.gallery.matchers import Classic, Default, Matcher, Probe, ProjectedClassic


class Lbp(Matcher):
    """A matcher that uses LBP alone, for comparison."""

    name = "lbp"

    def quick_probe(self, crop: np.ndarray) -> Probe:
        return Probe(lbp_vector(self.grey(crop)))


class Hog(Matcher):
    """A matcher that uses HOG alone, for comparison."""

    name = "hog"

    def quick_probe(self, crop: np.ndarray) -> Probe:
        return Probe(hog_vector(self.grey(crop)))


DESCRIPTORS: tuple[type[Matcher], ...] = (Lbp, Hog, Classic, ProjectedClassic, Default)
RESULTS = len(DESCRIPTORS) * 2 * len(get_args(Way))


@dataclass(frozen=True)
class Result:
    """The precision, recall and speed of one descriptor under one search."""

    descriptor: str
    light_compensation: bool
    search: Way
    precisions: np.ndarray  # percent, of the first 1, 2, ... faces retrieved
    recalls: np.ndarray
    searched: float  # percent of the templates
    describe_ms: float
    search_ms: float

    def figures(self) -> dict[str, object]:
        return {
            "descriptor": self.descriptor,
            "light_compensation": self.light_compensation,
            "search": self.search,
            "rank_1": round(float(self.precisions[0]), 1),
            "precision": round(float(self.precisions[-1]), 1),
            "recall": round(float(self.recalls[-1]), 1),
            "searched": round(self.searched, 1),
            "describe_ms": round(self.describe_ms, 2),
            "search_ms": round(self.search_ms, 3),
        }


def clustered(vectors: np.ndarray, owners: np.ndarray) -> Index:
    """An index with as many clusters as each has members.

    It has no first look, or a small folder would be searched whole.
    """
    parts = clusters.partition(vectors, math.isqrt(len(vectors)))
    members = [vectors[parts == part] for part in range(parts.max() + 1)]
    centres = np.stack([unit(each.sum(0)) for each in members])
    blocks = [
        Block(each, owners[parts == at].tolist(), centre, clusters.silhouette(each, centre, np.delete(centres, at, 0)))
        for at, (each, centre) in enumerate(zip(members, centres, strict=True))
    ]
    return Index(blocks, first_look=0)


def _convincing(index: Index) -> float:
    """The score that only 1 template in 100 reaches with someone else's."""
    owners, sample = np.array(index.owners), np.s_[:: len(index.owners) // 2000 + 1]
    vectors = np.concatenate([block.vectors for block in index.blocks])
    scores = np.where(owners[sample, None] == owners, -1, vectors[sample] @ vectors.T)
    return float(np.quantile(scores.max(1), 0.99))


def evaluate(faces: Faces, top: int) -> Iterator[Result]:
    asked = faces.people[faces.is_query]
    for kind, compensated in product(DESCRIPTORS, (True, False)):
        matcher, start = kind(compensated), time.process_time()
        vectors = np.stack([matcher.probe(crop).vector for crop in faces.crops])
        describe_ms = 1000 * (time.process_time() - start) / len(vectors)
        index = clustered(vectors[~faces.is_query], faces.people[~faces.is_query])
        owners, convincing = np.array(index.owners), _convincing(index)
        relevant = np.array([np.count_nonzero(owners == person) for person in asked])
        for way in get_args(Way):
            rights, searched, seconds = [], 0, 0.0
            for vector, person in zip(vectors[faces.is_query], asked, strict=True):
                start = time.process_time()
                scores = index.scores(vector, way, convincing)
                seconds += time.process_time() - start
                best = np.argsort(-scores)[:top]
                rights.append((owners[best] == person) & np.isfinite(scores[best]))
                searched += int(np.isfinite(scores).sum())
            found = 100 * np.cumsum(rights, axis=1)
            precisions, recalls = found.mean(0) / np.arange(1, found.shape[1] + 1), (found / relevant[:, None]).mean(0)
            share, search_ms = 100 * searched / len(asked) / len(owners), 1000 * seconds / len(asked)
            yield Result(matcher.name, compensated, way, precisions, recalls, share, describe_ms, search_ms)
