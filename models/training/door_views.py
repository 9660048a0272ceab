"""Faces of the training sets as an office enrols them, and as a door's camera would see them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.core import models
from fanlight.core.images import from_jpeg, to_jpeg
from fanlight.core.values import Face
from fanlight.gallery.matchers import Matcher, Probe
from fanlight.gallery.portraits import PROFILE, by_prominence
from fanlight.harvest.align import align
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.quality import frontality
from fanlight.harvest.refiner import refine
from training import camera, covers

MIN_SHARE = 0.25  # of a portrait, for its subject's face


def _poor(image: np.ndarray, _: Face, rng: Generator) -> np.ndarray:
    """A copy that is small, moving, badly lit and compressed."""
    if rng.random() < 0.5:
        image = camera.smear(camera.shade(image, rng), rng, 3)
    image = camera.record(camera.coarsen(camera.expose(image, rng, 0.3), rng.uniform(0.25, 0.7)), rng)
    return from_jpeg(to_jpeg(image, int(rng.integers(25, 80))))


CONDITIONS: dict[str, Callable[[np.ndarray, Face, Generator], np.ndarray]] = {
    "clear": lambda image, _face, _rng: image,
    "poor": _poor,
    "sunglasses": lambda image, face, rng: covers.cover(image, face.landmarks, rng, [covers.sunglasses]),
    "mask": lambda image, face, rng: covers.cover(image, face.landmarks, rng, [covers.mask]),
}


@dataclass(frozen=True, eq=False)
class Photo:
    """A portrait, and where its subject is."""

    image: np.ndarray
    face: Face

    @classmethod
    def read(cls, file: Path) -> Self | None:
        """Read a portrait. None if it shows no face."""
        image = cv2.imread(str(file))
        faces = by_prominence(FaceFinder(models.network).in_photo(image, MIN_SHARE), image)
        return cls(image, faces[0]) if faces else None

    @property
    def can_be_enrolled(self) -> bool:
        return frontality(self.face.landmarks) >= PROFILE

    def crop(self) -> np.ndarray:
        return align(self.image, self.face.landmarks)

    def under(self, condition: str, rng: Generator) -> Self:
        """A copy under one of the conditions, with the landmarks that the face then seems to have."""
        image = CONDITIONS[condition](self.image, self.face, rng)
        return replace(self, image=image, face=refine(models.network("refiner"), image, self.face.box, steady=True))

    def probe(self, matcher: Matcher) -> Probe:
        return matcher.quick_probe(self.crop()).posed(frontality(self.face.landmarks))


def read_photos(files: Iterable[Path]) -> Iterator[Photo]:
    """Those of the photos that could be enrolled."""
    return (photo for file in files if (photo := Photo.read(file)) and photo.can_be_enrolled)
