"""The ways to turn an aligned face into a vector. Vectors of two models are never compared."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from fanlight.core import models
from fanlight.features.embedder import distinctive, embed
from fanlight.features.fusion import Projection, joined, lbp_hog_vector, unit
from fanlight.features.masks import mask_evidence
from fanlight.gallery.teacher import View
from fanlight.harvest.light import brightened, compensated_grey

CLASSIC_WEIGHT = 0.2
MASKED_WEIGHT = 0.8  # of the foretold embedding in a masked template, against the bare one
SURE_CERTAINTY = 0.84  # of the embedder; above it, the mirror image adds next to nothing
BARE, MASKED = 0, 1  # a matcher may keep a variant of each template for both
MAX_VIEWS = 2  # of a blend's faces, for a second opinion
# Files that were rewritten to compute the same keep their earlier fingerprint, so that stored templates stay in use.
SAME_AS = {"f3dff52be3e9": "88e1f34e7f11"}


@dataclass(frozen=True, eq=False)
class Probe:
    """A face, or several of one person, ready to be matched."""

    vector: np.ndarray  # of length 1
    certainty: float = 1.0  # 0 to 1: how much of the person the picture shows
    variant: int = BARE
    views: tuple[View, ...] = ()  # what a second opinion would look at, best first

    def posed(self, frontality: float) -> Self:
        """The probe with its certainty lowered for a profile, since two profiles look alike whoever they are of."""
        return replace(self, certainty=self.certainty * min(0.5 + frontality / 0.6, 1))


def blend(probes: list[Probe], weights: list[float] | None = None) -> Probe:
    """One probe from several of the same person, given best first."""
    vector = np.average([probe.vector for probe in probes], axis=0, weights=weights)
    certainty = np.average([probe.certainty for probe in probes], weights=weights)
    variant = int(np.bincount([probe.variant for probe in probes], weights).argmax())
    alike = [probe for probe in probes if probe.variant == variant]
    views = [view for probe in alike for view in probe.views[:1]] + list(alike[0].views[1:])
    return Probe(unit(vector), float(certainty), variant, tuple(views[:MAX_VIEWS]))


class Matcher(ABC):
    """Describes faces: as probes to look for, and as templates to keep."""

    name: str
    FILES: tuple[str, ...] = ()
    VARIANTS: tuple[str, ...] = ("bare",)
    RECIPE = "1"  # change it whenever new templates no longer score as stored ones do
    ONE_PERSON = -1.0  # two photos of one person seldom score below this; the classic matchers cannot tell

    def __init__(self, compensated: bool = True) -> None:
        self._compensated = compensated
        fingerprint = models.fingerprint(self.RECIPE, *self.FILES)
        self.version = f"{self.name}:{SAME_AS.get(fingerprint, fingerprint)}"
        self.models = [f"{self.version}:{variant}" for variant in self.VARIANTS]

    def grey(self, crop: np.ndarray) -> np.ndarray:
        return compensated_grey(crop) if self._compensated else cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)

    @abstractmethod
    def quick_probe(self, crop: np.ndarray) -> Probe:
        """A probe from one look at the face, which will do for matching."""

    def probe(self, crop: np.ndarray) -> Probe:
        """The best probe that one face can give."""
        return self.quick_probe(crop)

    def templates(self, crop: np.ndarray) -> list[np.ndarray]:
        """What the gallery keeps of a face: a template of each variant."""
        return [self.probe(crop).vector]


class Classic(Matcher):
    """The thesis's matcher as written: light compensation, then LBP and HOG fused 1:1."""

    name = "classic"

    def quick_probe(self, crop: np.ndarray) -> Probe:
        return Probe(lbp_hog_vector(self.grey(crop)))


class ProjectedClassic(Matcher):
    """A matcher of LBP and HOG, projected to the directions that best tell people apart."""

    name = "classic-projected"
    FILES = ("projection.npz",)

    def quick_probe(self, crop: np.ndarray) -> Probe:
        return Probe(Projection(**models.arrays("projection"))(lbp_hog_vector(self.grey(crop))))


class Default(Matcher):
    """The default matcher: the embedder, with a little projected LBP and HOG. Only it has a second opinion."""

    name = "default"
    FILES = ("embedder.tflite", "prototypes.npz", "projection.npz")
    VARIANTS = ("bare", "masked")
    RECIPE = "2"
    ONE_PERSON = 0.18

    def quick_probe(self, crop: np.ndarray) -> Probe:
        return self._described(crop, embed(models.network("embedder"), self._lit(crop)))

    def probe(self, crop: np.ndarray) -> Probe:
        return self._described(crop, self.steady_embedding(crop))

    def templates(self, crop: np.ndarray) -> list[np.ndarray]:
        bare = self._described(crop, embedding := self.steady_embedding(crop)).vector
        # A linear map foretells the embedding of the face in a mask, which spares the network a third pass.
        masked = self._vector(embedding @ models.arrays("mask-map")["weights"], unit(bare[len(embedding) :]), MASKED)
        return [bare, unit(bare + MASKED_WEIGHT * masked)]

    def steady_embedding(self, crop: np.ndarray) -> np.ndarray:
        """The face's embedding, averaged with its mirror image's unless the network is already sure of it."""
        network, lit = models.network("embedder"), self._lit(crop)
        if np.linalg.norm(embedding := embed(network, lit)) >= SURE_CERTAINTY:
            return embedding
        return (embedding + embed(network, cv2.flip(lit, 1))) / 2

    def _lit(self, crop: np.ndarray) -> np.ndarray:
        return brightened(crop) if self._compensated else crop

    def _described(self, crop: np.ndarray, embedding: np.ndarray) -> Probe:
        classic = lbp_hog_vector(self.grey(crop))
        variant = MASKED if models.arrays("prototypes")["mask_test"] @ mask_evidence(embedding, classic) > 0 else BARE
        vector = self._vector(embedding, Projection(**models.arrays("projection"))(classic), variant)
        certainty = min(float(np.linalg.norm(embedding)), 1.0)
        return Probe(vector, certainty, variant, (View(crop), View(crop[:, ::-1])))

    def _vector(self, embedding: np.ndarray, projected: np.ndarray, variant: int) -> np.ndarray:
        direction = distinctive(unit(embedding), models.arrays("prototypes")[self.VARIANTS[variant]])
        return joined(direction, projected, CLASSIC_WEIGHT)


MATCHERS: dict[str, type[Matcher]] = {kind.name: kind for kind in (Default, Classic, ProjectedClassic)}
