"""The ways to turn an aligned face into a vector. Vectors of two models are never compared."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import cv2
import numpy as np

from fanlight.core import models
from fanlight.features.embedder import embed
from fanlight.features.fusion import Projection, joined, lbp_hog_vector, unit
from fanlight.harvest.light import compensated_grey

CLASSIC_WEIGHT = 0.2


@dataclass(frozen=True)
class Probe:
    vector: np.ndarray  # of length 1
    certainty: float = 1.0  # 0 to 1: how much of the person the picture shows


def blend(probes: list[Probe], weights: list[float] | None = None) -> Probe:
    vector = np.average([probe.vector for probe in probes], axis=0, weights=weights)
    return Probe(unit(vector), float(np.average([probe.certainty for probe in probes], weights=weights)))


class Matcher(ABC):
    name: str
    FILES: tuple[str, ...] = ()
    # Between two photos, a cosine above the first is seldom of two people, and one below the second seldom of one.
    SAME_PERSON, OTHER_PERSON = 0.5, 0.2
    RECIPE = "1"  # change it whenever the code changes what a template holds

    def __init__(self, compensated: bool = True) -> None:
        self._compensated = compensated
        self.model = f"{self.name}:{models.fingerprint(self.RECIPE, *self.FILES)}"

    def grey(self, crop: np.ndarray) -> np.ndarray:
        return compensated_grey(crop) if self._compensated else cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)

    @abstractmethod
    def probe(self, crop: np.ndarray) -> Probe:
        """What to search the gallery with."""

    def glimpse(self, crop: np.ndarray) -> Probe:
        """A quicker probe, for a face that will be blended with others."""
        return self.probe(crop)

    def template(self, crop: np.ndarray) -> np.ndarray:
        """What to keep in the gallery."""
        return self.probe(crop).vector


class Classic(Matcher):
    """The thesis as written: light compensation, then LBP and HOG fused 1:1."""

    name = "classic"

    def probe(self, crop: np.ndarray) -> Probe:
        return Probe(lbp_hog_vector(self.grey(crop)))


class ProjectedClassic(Matcher):
    name = "classic-projected"
    FILES: tuple[str, ...] = ("projection.npz",)

    def probe(self, crop: np.ndarray) -> Probe:
        return Probe(Projection(**models.arrays("projection"))(lbp_hog_vector(self.grey(crop))))


class Default(ProjectedClassic):
    name = "default"
    FILES = ("embedder.tflite", "projection.npz")

    def probe(self, crop: np.ndarray) -> Probe:
        return blend([self.glimpse(crop), self.glimpse(cv2.flip(crop, 1))])

    def glimpse(self, crop: np.ndarray) -> Probe:
        embedding = embed(models.network("embedder"), crop)
        vector = joined(unit(embedding), super().probe(crop).vector, CLASSIC_WEIGHT)
        return Probe(vector, min(float(np.linalg.norm(embedding)), 1.0))


MATCHERS: dict[str, type[Matcher]] = {kind.name: kind for kind in (Default, Classic, ProjectedClassic)}
