"""Decides whose face a photo is of, and whether it is fit to enrol."""

import math
from dataclasses import dataclass

import numpy as np

from fanlight.core.errors import PhotoError
from fanlight.core.values import Face
from fanlight.harvest.align import align
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.quality import contrast_and_sharpness, frontality, quality

LARGE_SHARE = 0.3  # of the photo; beside such a face, one of half its size is no rival and need not be looked for
PLAINLY_AHEAD = 1.4  # the subject is this many times as prominent as anyone else
CENTRED, CENTRED_BONUS = 0.12, 1.35  # a face this near the middle, in half widths, was aimed at
PROFILE, TURNED = 0.02, 0.3  # of frontality
TINY, SMALL = 28, 60  # pixels high
SOFT, DIM = 0.45, 12  # of sharpness, and of contrast


@dataclass(frozen=True, eq=False)
class Portrait:
    crop: np.ndarray
    quality: float
    warnings: list[str]


def _prominence(face: Face, image: np.ndarray) -> float:
    height, width = image.shape[:2]
    x, y = face.box.centre
    # Height in the frame says little: heads are at the top of a standing portrait.
    aside = math.hypot(2 * x / width - 1, (2 * y / height - 1) / 2)
    return face.box.height * math.exp(-(aside**2)) * (CENTRED_BONUS if aside < CENTRED else 1)


def by_prominence(faces: list[Face], image: np.ndarray) -> list[Face]:
    return sorted(faces, key=lambda face: -_prominence(face, image))


def take_portrait(finder: FaceFinder, image: np.ndarray) -> Portrait:
    faces = finder.in_photo(image, LARGE_SHARE / 2)
    if not faces or faces[0].box.height < LARGE_SHARE * max(image.shape):
        faces = finder.in_photo(image)
    faces = by_prominence(faces, image)
    if not faces:
        raise PhotoError("no face was found in it")
    face = faces[0]
    if len(faces) > 1 and _prominence(face, image) < PLAINLY_AHEAD * _prominence(faces[1], image):
        raise PhotoError("it shows more than one face, and none is plainly the subject; crop it to one person")
    if face.box.height < TINY:
        raise PhotoError(
            f"the face is too small to recognise: {face.box.height:.0f} pixels high, and {TINY} are needed"
        )
    if (facing := frontality(face.landmarks)) < PROFILE:
        raise PhotoError("the face is in profile; use a photo taken from the front")
    crop = align(image, face.landmarks)
    contrast, sharpness = contrast_and_sharpness(crop)
    faults = {
        "turned away": facing < TURNED,
        "small": face.box.height < SMALL,
        "soft": sharpness < SOFT,
        "dim": contrast < DIM,
    }
    warnings = [f"the face is {fault}, so the door may miss this person" for fault, found in faults.items() if found]
    return Portrait(crop, quality(face, image, facing, sharpness), warnings)
