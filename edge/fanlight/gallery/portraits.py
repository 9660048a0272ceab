"""Decides whose face a photo is of, and whether it is fit to enrol."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from fanlight.core.errors import PhotoError
from fanlight.core.values import Box, Face
from fanlight.gallery.orientation import Orientation, certainty, upright
from fanlight.harvest.align import SIDE
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.quality import contrast_and_sharpness, frontality, quality

LARGE_SHARE = 0.3  # of the photo; beside such a face, one of half its size is no rival and need not be looked for
PLAINLY_AHEAD = 1.4  # the subject is this many times as prominent as anyone else
CENTRED, CENTRED_BONUS = 0.12, 1.35  # a face this near the middle, in half widths, was aimed at
PROFILE, TURNED = 0.02, 0.3  # of frontality
TINY, SMALL = 28, 60  # pixels high
SOFT, DIM = 0.45, 12  # of sharpness, and of contrast
SURE_CERTAINTY, MIN_CERTAINTY = 0.8, 0.66  # see orientation.py for the photos that they were chosen on
NOT_UPRIGHT, UNCLEAR = "on its side or upside down", "hard to make out"


@dataclass(frozen=True, eq=False)
class Portrait:
    """The aligned face that is kept of a photo, with what is doubtful about it."""

    box: Box  # in the photo, once that is upright
    crop: np.ndarray
    quality: float
    faults: list[str]  # each ends the words "the face is"

    @property
    def warnings(self) -> list[str]:
        return [f"the face is {fault}, so the door may miss this person" for fault in self.faults]


def _prominence(face: Face, image: np.ndarray) -> float:
    height, width = image.shape[:2]
    x, y = face.box.centre
    # Height in the frame says little: heads are at the top of a standing portrait.
    aside = math.hypot(2 * x / width - 1, (2 * y / height - 1) / 2)
    return face.box.height * math.exp(-(aside**2)) * (CENTRED_BONUS if aside < CENTRED else 1)


def by_prominence(faces: list[Face], image: np.ndarray) -> list[Face]:
    return sorted(faces, key=lambda face: -_prominence(face, image))


def _faces_in(finder: FaceFinder, image: np.ndarray) -> list[Face]:
    faces = finder.in_photo(image, LARGE_SHARE / 2)
    if not faces or faces[0].box.height < LARGE_SHARE * max(image.shape):
        faces = finder.in_photo(image)
    return by_prominence(faces, image)


def _faults(contrast: float, sharpness: float) -> list[str]:
    return ["soft"] * (sharpness < SOFT) + ["dim"] * (contrast < DIM)


def faults_of_stored(finder: FaceFinder, crop: np.ndarray) -> list[str]:
    """What can still be seen to be wrong with a face when its photo is gone."""
    if (sure := certainty(crop)) < SURE_CERTAINTY:
        framed = np.pad(crop, [(SIDE // 4,) * 2] * 2 + [(0, 0)], "edge")
        if upright(framed, partial(_faces_in, finder)).image is not framed:
            return [NOT_UPRIGHT]
    return [UNCLEAR] * (sure < MIN_CERTAINTY) + _faults(*contrast_and_sharpness(crop))


def take_portrait(finder: FaceFinder, image: np.ndarray, alone: bool = False) -> Portrait:
    """The subject of a photo. With `alone`, for a frame that nobody aimed, any second face is a refusal."""
    view = Orientation(image, finder.in_photo(image)) if alone else upright(image, partial(_faces_in, finder))
    image, faces = view.image, view.faces
    if not faces:
        raise PhotoError("no face was found in it")
    face = faces[0]
    if alone and len(faces) > 1:
        raise PhotoError("it shows more than one face; take it again when they are alone")
    if len(faces) > 1 and _prominence(face, image) < PLAINLY_AHEAD * _prominence(faces[1], image):
        raise PhotoError("it shows more than one face, and none is plainly the subject; crop it to one person")
    if face.box.height < TINY:
        raise PhotoError(
            f"the face is too small to recognise: {face.box.height:.0f} pixels high, and {TINY} are needed"
        )
    if (facing := frontality(face.landmarks)) < PROFILE:
        raise PhotoError("the face is in profile; use a photo taken from the front")
    contrast, sharpness = contrast_and_sharpness(view.crop)
    found = {UNCLEAR: view.is_unclear, "turned away": facing < TURNED, "small": face.box.height < SMALL}
    faults = [fault for fault in found if found[fault]] + _faults(contrast, sharpness)
    return Portrait(face.box, view.crop, quality(face, image, facing, sharpness), faults)
