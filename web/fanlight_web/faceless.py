"""The live picture for someone who may aim the camera, but may see no face."""

from collections.abc import Iterable

import cv2
import numpy as np

from fanlight.core.images import resized
from fanlight.core.values import Box
from fanlight.harvest.finder import FaceFinder

CELLS = 64  # along the longer side: enough to find a door frame by, and too few for a face that is not near
SEARCH_SIDE = 192  # at which the detector finds the faces that would span 7 cells or more
GREY = 128


def coarse(image: np.ndarray, side: int = CELLS) -> np.ndarray:
    height, width = image.shape[:2]
    return resized(image, (max(width * side // max(height, width), 1), max(height * side // max(height, width), 1)))


def faceless(finder: FaceFinder, image: np.ndarray, known: Iterable[Box], changed: np.ndarray | None) -> np.ndarray:
    """A coarse copy, in which each face and whatever differs from the empty scene is flat grey.

    The pipeline knows only the faces in its zone, so the whole picture is searched again.
    """
    picture, searched = coarse(image), coarse(image, SEARCH_SIDE)
    boxes = [box.scaled(picture.shape[1] / image.shape[1]) for box in known]
    boxes += [face.box.scaled(CELLS / SEARCH_SIDE) for face in finder.in_photo(searched)]
    for box in boxes:
        picture[box.grown(box.height / 4 + 1).within(picture).slices()] = GREY
    if changed is not None:
        picture[cv2.resize(changed.astype(np.float32), picture.shape[1::-1], interpolation=cv2.INTER_AREA) > 0] = GREY
    return picture
