"""Frames a face as the expression network learned to see it, which is as FER2013 crops it."""

import cv2
import numpy as np

from fanlight.core.images import warped
from fanlight.core.values import Box, Face
from fanlight.expression.preprocess import CROPPED
from fanlight.harvest.align import similarity

SIDE = 48
GRID = 8  # the network says of each of GRID x GRID cells whether it is covered
# The medians of our own refiner's landmarks over FER2013's training faces.
POINTS = np.array([[14.7, 17.9], [33.3, 17.9], [24.0, 27.7], [16.1, 35.6], [31.9, 35.6]])


def whole_crop(grey: np.ndarray) -> Face:
    """The face of a photo that is already cropped in this way."""
    height, width = grey.shape
    return Face(Box(0, 0, width, height), CROPPED * (width, height), 1)


def framed(grey: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return warped(grey, similarity(landmarks, POINTS), SIDE)


def network_input(face: np.ndarray) -> np.ndarray:
    """A face as the network takes it: with the same brightness and contrast, whatever the light."""
    mean, spread = (each.item() for each in cv2.meanStdDev(face))
    return (face.astype(np.float32)[..., None] - mean) / (spread + 2)
