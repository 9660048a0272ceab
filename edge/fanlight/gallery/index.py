"""The templates in memory, cluster by cluster, and the thesis's three ways to search them."""

import math
import statistics
from typing import Literal

import numpy as np

from fanlight.core.values import Candidate

Way = Literal["exhaustive", "trusting", "doubting"]
CANDIDATES = 5
SAMPLE = 1000
WIDENING = 1.4
FIRST_LOOK = 2000  # templates that a doubting search takes at once: fewer would save no time worth a missed match


class Index:
    """`vectors` has one template a row, each cluster's together, and `owners` the person of each row."""

    def __init__(
        self,
        vectors: np.ndarray,
        owners: list[str],
        sizes: np.ndarray,
        centres: np.ndarray,
        qualities: np.ndarray,
        first_look: int = FIRST_LOOK,
    ) -> None:
        self.vectors, self.owners, self.first_look = vectors, owners, first_look
        self.sizes, self.centres, self.qualities = sizes, centres, qualities
        self._starts = np.cumsum(sizes) - sizes
        self._weak = qualities < (statistics.median(qualities.tolist()) if owners else 0)
        self._rows_of: dict[str, list[int]] = {}
        for row, person in enumerate(owners):
            self._rows_of.setdefault(person, []).append(row)
        self.people = len(self._rows_of)
        self._sample = vectors[[rows[0] for rows in self._rows_of.values()][:: self.people // SAMPLE + 1]]

    def scores(self, vector: np.ndarray, way: Way, convincing: float) -> np.ndarray:
        """The cosine with each template, or minus infinity for those that the search left out."""
        if way == "exhaustive" or (way == "doubting" and len(self.vectors) <= self.first_look):
            return self.vectors @ vector
        scores = np.full(len(self.vectors), -np.inf, np.float32)
        order = np.argsort(-(self.centres @ vector))
        if way == "trusting":
            self._score(order[:1], vector, scores)
            return scores
        done, reach = 0, int(np.searchsorted(np.cumsum(self.sizes[order]), self.first_look)) + 1
        found = False
        while done < len(order):
            best, cluster = self._score(order[done:reach], vector, scores)
            # A weak cluster's members may as well lie next door, so a match in one is checked by widening once more.
            if found or (best >= convincing and not self._weak[cluster]):
                break
            found, done, reach = best >= convincing, reach, math.ceil(reach * WIDENING)
        return scores

    def _score(self, clusters: np.ndarray, vector: np.ndarray, scores: np.ndarray) -> tuple[float, int]:
        """Fill in these clusters' scores. Returns the best so far, and its cluster."""
        for start, size in zip(self._starts[clusters].tolist(), self.sizes[clusters].tolist(), strict=True):
            np.dot(self.vectors[start : start + size], vector, out=scores[start : start + size])
        best = scores.argmax()
        return float(scores[best]), int(np.searchsorted(self._starts, best, side="right")) - 1

    def candidates(self, vector: np.ndarray, way: Way, convincing: float) -> list[Candidate]:
        """The likeliest people, best first, each with the score of their best template."""
        if not self.owners:
            return []
        scores, found = self.scores(vector, way, convincing), dict[str, float]()
        if way == "doubting":  # it may have stopped before the likeliest person's best template
            own = self._rows_of[self.owners[scores.argmax()]]
            scores[own] = self.vectors[own] @ vector
        while len(found) < CANDIDATES and scores[row := scores.argmax()] > -np.inf:
            found.setdefault(self.owners[row], float(scores[row]))
            scores[row] = -np.inf
        return [Candidate(*entry) for entry in found.items()]

    def sample_scores(self, vector: np.ndarray) -> np.ndarray:
        """The cosines with a fixed sample of the people, which do not depend on how far a search went."""
        return self._sample @ vector if self.owners else np.zeros(0)
