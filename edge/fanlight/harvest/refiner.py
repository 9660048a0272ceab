"""A second, closer look at each likely face: is it one, and exactly where are its landmarks?"""

import math

import cv2
import numpy as np

from fanlight.core.images import window
from fanlight.core.network import Network
from fanlight.core.values import Box, Face

CROP_SIDE = 64
FACE_HEIGHT = 44
_LEVELS = np.arange(256.0)
# The output is a logit, the centre, the log of the size, and five landmarks. In a mirror, left and right swap.
_MIRROR_ORDER = [0, 1, 2, 3, 4, 7, 8, 5, 6, 9, 10, 13, 14, 11, 12]
_MIRROR_SIGNS = np.array([1, -1, 1, 1, 1, *[-1, 1] * 5], np.float32)


def standardise(crop: np.ndarray) -> np.ndarray:
    """Give the middle of the crop the same brightness and contrast, whatever the light."""
    mean, spread = cv2.meanStdDev(crop[16:48, 16:48])
    levels = (_LEVELS - sum(mean.flat) / 3) / (sum(spread.flat) / 3 + 4)
    return cv2.LUT(crop, levels.clip(-4, 4).astype(np.float32))


def refine(network: Network, image: np.ndarray, box: Box, steady: bool = False) -> Face:
    """Look closely at a likely face.

    `steady` averages with the mirror image, for landmarks that a template will rest on.
    """
    crop, shown = window(image, box.grown(box.height * (CROP_SIDE / FACE_HEIGHT - 1) / 2), CROP_SIDE)
    output = network(standardise(crop)).ravel()
    if steady:
        output = (output + network(standardise(cv2.flip(crop, 1))).ravel()[_MIRROR_ORDER] * _MIRROR_SIGNS) / 2
    height = shown.height * FACE_HEIGHT / CROP_SIDE
    points = shown.centre + output[1:].reshape(7, 2) * (height / 4)
    x, y = points[0].tolist()
    box = Box.around(x, y, math.exp(output[3]) * height, math.exp(output[4]) * height)
    return Face(box, points[2:], 1 / (1 + math.exp(-output[0])))
