"""The detector proposes faces and the refiner confirms them, in part of a frame or in a whole photo."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from fanlight.core.network import Network
from fanlight.core.values import Box, Face
from fanlight.harvest.detector import Detector, distinct, is_distinct
from fanlight.harvest.refiner import refine

MIN_SCORE, PLAIN_SCORE = 0.7, 0.9
WELL_FRAMED = 0.2  # of its height; the refiner is less exact on a face further off centre
MIN_IN_VIEW = 0.5  # of its box; the refiner is not sure of a face that is further out of the picture
MIN_IN_PHOTO = 20  # pixels high, or
MIN_SHARE = 1 / 40  # of the photo's longer side, if that is more


class FaceFinder:
    """Finds faces, with their landmarks."""

    def __init__(self, load: Callable[[str], Network]) -> None:
        self.detector, self._refiner = Detector(load("detector")), load("refiner")

    def confirm(self, image: np.ndarray, proposals: Iterable[Face]) -> list[Face]:
        """The proposals that the refiner takes for faces.

        Only a confirmed face rules out a proposal, or an ear taken for a face would hide the profile round it.
        """
        faces: list[Face] = []
        for proposal in sorted(proposals, key=lambda face: -face.score):
            if is_distinct(proposal, faces):
                face = refine(self._refiner, image, proposal.box)
                if face.score >= MIN_SCORE and face.box.within(image).area:
                    faces.append(face)
        return distinct(faces)

    def follow(self, image: np.ndarray, expected: Box) -> Face | None:
        """The face that is plainly where it was expected, found without the detector."""
        if expected.within(image).area < MIN_IN_VIEW * expected.area:
            return None
        for _ in range(2):
            face = refine(self._refiner, image, expected)
            if face.score < PLAIN_SCORE or not face.box.within(image).area:
                break
            moved = math.dist(face.box.centre, expected.centre) + abs(face.box.height - expected.height) / 2
            if moved < WELL_FRAMED * expected.height:
                return face
            expected = face.box
        return None

    def in_photo(self, image: np.ndarray, smallest_share: float = MIN_SHARE, steady: bool = True) -> list[Face]:
        """The photo's faces, largest first. `steady` takes the time for landmarks that a name may rest on."""
        height, width = image.shape[:2]
        smallest = max(MIN_IN_PHOTO, smallest_share * max(height, width))
        found = self.confirm(image, self.detector.search(image, Box(0, 0, width, height), smallest, thorough=True))
        if steady:  # once more, from a box that now fits
            found = [refine(self._refiner, image, face.box, steady=True) for face in found]
        return sorted(found, key=lambda face: -face.box.area)
