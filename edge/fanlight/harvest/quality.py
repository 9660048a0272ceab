"""How much use a face is for telling who it is: size, pose and sharpness, each from 0 to 1."""

import cv2
import numpy as np

from fanlight.core.values import Face
from fanlight.harvest.align import INNER

FULL_SIZE = 115  # the height in pixels beyond which a face gains nothing
FULL_SHARPNESS = 0.3


def frontality(landmarks: np.ndarray) -> float:
    """How directly a face looks at the camera: 1 if straight at it, near 0 for a profile or a bowed head."""
    left_eye, right_eye, nose, left_mouth, right_mouth = (landmarks @ (1, 1j)).tolist()
    eyes = (left_eye + right_eye) / 2
    axis = (left_mouth + right_mouth) / 2 - eyes
    tip = (nose - eyes) / axis  # real: how far down towards the mouth; imaginary: how far aside
    eye_span = abs(right_eye - left_eye) / abs(axis)
    turned, nodded = tip.imag / max(eye_span, 0.05), tip.real - 0.55
    return float(np.exp(-((turned / 0.55) ** 2) - (nodded / 0.4) ** 2))


def contrast_and_sharpness(crop: np.ndarray) -> tuple[float, float]:
    """The spread of an aligned face's grey levels, and its fine detail against that, so that dim is not soft."""
    grey = cv2.cvtColor(crop[INNER], cv2.COLOR_BGR2GRAY)
    contrast = float(cv2.meanStdDev(grey)[1][0, 0])
    detail = float(cv2.meanStdDev(cv2.Laplacian(cv2.blur(grey, (2, 2)), cv2.CV_16S))[1][0, 0])
    return contrast, min(detail / (contrast + 1) / FULL_SHARPNESS, 1.0)


def brightness(crop: np.ndarray) -> float:
    return float(cv2.mean(cv2.cvtColor(crop[INNER], cv2.COLOR_BGR2GRAY))[0])


def quality(face: Face, image: np.ndarray, facing: float, sharpness: float) -> float:
    size = min(face.box.height / FULL_SIZE, 1.0)
    in_view = face.box.within(image).area / face.box.area
    return size * (0.1 + 0.9 * facing) * sharpness**0.5 * in_view**4 * face.score
