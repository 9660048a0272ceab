"""Method 1: level the eyes, crop by the distance between them, and equalise the histogram."""

import cv2
import numpy as np

from fanlight.core.images import warped
from fanlight.features.wld import halved
from fanlight.harvest.align import similarity

HEIGHT, WIDTH = 128, 104
EYES = np.array([[26.0, 40.0], [78.0, 40.0]])
# Where the landmarks of a FER2013 crop usually are, as shares of its side.
CROPPED = np.array([[15.0, 18.5], [33.0, 18.5], [24.0, 28.0], [17.0, 37.0], [31.0, 37.0]]) / 48


def normalised(grey: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The 128 x 104 face that every method reads."""
    return cv2.equalizeHist(warped(grey, similarity(landmarks[:2], EYES), HEIGHT)[:, :WIDTH])


def described(face: np.ndarray) -> np.ndarray:
    """The 64 x 48 pixels that the descriptors read: half size, and a width that cells divide evenly."""
    return halved(face)[:, 2:-2]
