"""A second, closer look at each likely face: is it one, and exactly where are its landmarks?"""

import math

import cv2
import numpy as np

from fanlight.core.images import window
from fanlight.core.network import Network
from fanlight.core.values import Box, Face

CROP_SIDE = 64
FACE_HEIGHT = 44


def standardise(crop: np.ndarray) -> np.ndarray:
    """Give the middle of the crop the same brightness and contrast, whatever the light."""
    mean, spread = cv2.meanStdDev(crop[16:48, 16:48])
    gain = 1 / (float(spread.mean()) + 4)
    return np.clip((crop.astype(np.float32) - np.float32(mean.mean())) * gain, -4, 4)


def refine(network: Network, image: np.ndarray, box: Box) -> Face:
    crop, shown = window(image, box.grown(box.height * (CROP_SIDE / FACE_HEIGHT - 1) / 2), CROP_SIDE)
    output = network(standardise(crop)).ravel()
    height = shown.height * FACE_HEIGHT / CROP_SIDE
    points = shown.centre + output[1:].reshape(7, 2) * (height / 4)
    x, y = points[0].tolist()
    box = Box.around(x, y, math.exp(output[3]) * height, math.exp(output[4]) * height)
    return Face(box, points[2:], 1 / (1 + math.exp(-output[0])))
