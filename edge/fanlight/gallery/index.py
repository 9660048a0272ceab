"""The templates in memory, cluster by cluster, and the thesis's three ways to search them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal, Self

import numpy as np

from fanlight.core.values import Candidate
from fanlight.gallery import sketches

Way = Literal["exhaustive", "trusting", "doubting"]
CANDIDATES = 5
SAMPLE = 1000
WIDENING = 1.4
FIRST_LOOK = 2000  # templates that a doubting search takes at once: fewer would save no time worth a missed match


@dataclass(frozen=True, eq=False)
class Block:
    """One cluster's templates. It never changes, so an index shares all that are still current with the one before."""

    vectors: np.ndarray  # one a row
    owners: list[str]  # the person of each row
    centre: np.ndarray
    quality: float

    @cached_property
    def keys(self) -> np.ndarray:
        """The owners as numbers, which NumPy can search without a dictionary of everyone being built."""
        return np.array([hash(person) for person in self.owners], np.int64)

    @cached_property
    def sketches(self) -> np.ndarray:
        return sketches.sketch(self.vectors)


class Index:
    """Finds the templates that are nearest to a vector. Its rows are numbered through the blocks, in their order.

    If it is `sketched`, a doubting search that goes past its first look compares sketches before templates.
    """

    def __init__(self, blocks: Sequence[Block], first_look: int = FIRST_LOOK, sketched: bool = False) -> None:
        self.blocks, self._first_look = blocks, first_look
        self.owners = list(chain.from_iterable(block.owners for block in blocks))
        self._sizes = np.array([len(block.owners) for block in blocks], int)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._centres = np.array([block.centre for block in blocks])
        median = statistics.median([block.quality for block in blocks] or [0])
        self._weak = [block.quality < median for block in blocks]
        self._keys = np.concatenate([np.zeros(0, np.int64), *(block.keys for block in blocks)])
        self._sketches = np.concatenate([block.sketches for block in blocks]) if sketched else None
        first_rows = np.sort(np.unique(self._keys, return_index=True)[1])
        self.people = len(first_rows)
        self._sample = self._vectors(first_rows[:: self.people // SAMPLE + 1])

    @classmethod
    def unclustered(cls, vectors: np.ndarray, owners: list[str]) -> Self:
        return cls([Block(vectors, owners, vectors[0], 1)])

    def scores(self, vector: np.ndarray, way: Way, convincing: float) -> np.ndarray:
        """The cosine with each template, or minus infinity for those that the search left out."""
        if way == "exhaustive" or (way == "doubting" and len(self.owners) <= self._first_look):
            return np.concatenate([block.vectors.dot(vector) for block in self.blocks])
        scores = np.full(len(self.owners), -np.inf, np.float32)
        order = np.argsort(-(self._centres @ vector))
        if way == "trusting":
            self._score(order[:1], vector, scores)
        else:
            self._widen(order, vector, scores, convincing)
        return scores

    def _widen(self, order: np.ndarray, vector: np.ndarray, scores: np.ndarray, convincing: float) -> None:
        """Score more and more of the clusters, in this order, until a score is convincing."""
        done, reach = 0, int(np.searchsorted(np.cumsum(self._sizes[order]), self._first_look)) + 1
        found, shortlist = False, None
        while done < len(order):
            if done and self._sketches is not None:
                if shortlist is None:
                    shortlist = sketches.shortlist(self._sketches, vector)
                    places = np.argsort(order)[self._clusters_of(shortlist)]
                if len(rows := shortlist[(places >= done) & (places < reach)]):
                    scores[rows] = self._vectors(rows) @ vector
            else:
                self._score(order[done:reach], vector, scores)
            is_match = scores[best := scores.argmax()] >= convincing
            # A weak cluster's members may as well lie next door, so a match in one is checked by widening once more.
            if found or (is_match and not self._weak[self._clusters_of(best)]):
                return
            found, done, reach = is_match, reach, math.ceil(reach * WIDENING)

    def _score(self, clusters: np.ndarray, vector: np.ndarray, scores: np.ndarray) -> None:
        """Fill in the scores of all the templates of these clusters."""
        for cluster, start in zip(clusters.tolist(), self._starts[clusters].tolist(), strict=True):
            vectors = self.blocks[cluster].vectors
            np.dot(vectors, vector, out=scores[start : start + len(vectors)])

    def _clusters_of(self, rows: np.ndarray | np.intp) -> np.ndarray:
        return np.searchsorted(self._starts, rows, side="right") - 1

    def _vectors(self, rows: np.ndarray) -> np.ndarray:
        clusters = self._clusters_of(rows)
        places = zip(clusters.tolist(), (rows - self._starts[clusters]).tolist(), strict=True)
        return np.array([self.blocks[cluster].vectors[row] for cluster, row in places])

    def candidates(self, vector: np.ndarray, way: Way, convincing: float) -> list[Candidate]:
        """The likeliest people, best first, each with the score of their best template."""
        if not self.owners:
            return []
        scores, found = self.scores(vector, way, convincing), dict[str, float]()
        # It may have stopped before the likeliest person's best template.
        if way == "doubting" and len(self.owners) > max(self.people, self._first_look):
            own = np.flatnonzero(self._keys == self._keys[scores.argmax()])
            scores[own] = self._vectors(own) @ vector
        while len(found) < CANDIDATES and scores[row := scores.argmax()] > -np.inf:
            found.setdefault(self.owners[row], float(scores[row]))
            scores[row] = -np.inf
        return [Candidate(*entry) for entry in found.items()]

    def sample_scores(self, vector: np.ndarray) -> np.ndarray:
        """The cosines with a fixed sample of the people, which do not depend on how far a search went."""
        return self._sample @ vector if self.owners else np.zeros(0)
