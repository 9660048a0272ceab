"""The thesis's light compensation: the brightest 5% of the pixels are taken for white."""

import cv2
import numpy as np

from fanlight.harvest.align import INNER

BRIGHTEST = 0.05
MAX_GAIN = 8  # beyond this there is only noise to amplify
SAMPLE_SIDE = 48
HIGHLIGHT = 200  # the level of a well-lit face's brightest skin


def white_gains(image: np.ndarray) -> np.ndarray:
    """For each of blue, green and red, the factor that takes the mean of the brightest pixels to 255."""
    step = max(min(image.shape[:2]) // SAMPLE_SIDE, 1)
    sample = np.ascontiguousarray(image[::step, ::step])
    grey = cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY)
    darker = cv2.calcHist([grey], [0], None, [256], [0, 256]).cumsum()
    brightest = grey >= np.searchsorted(darker, (1 - BRIGHTEST) * grey.size, side="right")
    white = np.array(cv2.mean(sample, brightest.view(np.uint8))[:3])
    return 255 / np.maximum(white, 255 / MAX_GAIN)


def compensate(image: np.ndarray) -> np.ndarray:
    return cv2.transform(image, np.diag(white_gains(image)))


def brightened(crop: np.ndarray) -> np.ndarray:
    """Lift a dark aligned face by its own highlights, whatever is behind it, and leave its colours alone."""
    gain = float(white_gains(crop[INNER]).min()) * HIGHLIGHT / 255
    return cv2.convertScaleAbs(crop, alpha=gain) if gain > 1 else crop


def compensated_grey(crop: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(compensate(crop), cv2.COLOR_BGR2GRAY)
