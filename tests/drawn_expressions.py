"""The cast's faces, bent into expressions."""

from functools import cache

import cv2
import numpy as np

from fanlight.core.labels import LABELS
from fanlight.demo.cast import COATS, FACE_POINTS, FACE_SIDE, FOLDER
from fanlight.expression.preprocess import normalised

PEOPLE = list(COATS)
# How far down go the brows' inner ends, their outer ends, the mouth's corners and the lower lip.
MOVES = {"happy": (0, -4, -11, 0), "sad": (-8, 5, 10, 0), "surprise": (-10, -10, 0, 12), "neutral": (0, 0, 0, 0)}


def photo(person, label, take=0):
    """A grey picture whose landmarks are FACE_POINTS."""
    inner, outer, corners, lip = np.multiply(MOVES[label], 1 - 0.12 * take)
    left_eye, right_eye, _, left_corner, right_corner = FACE_POINTS
    pulls = [(left_corner, corners), (right_corner, corners), ((left_corner + right_corner) / 2 + (0, 10), lip)]
    for eye, inwards in ((left_eye, 12), (right_eye, -12)):
        pulls += [(eye + (inwards, -14), inner), (eye + (-inwards, -14), outer)]
    y, x = np.indices((FACE_SIDE, FACE_SIDE), np.float32)
    down = sum(move * np.exp(-((x - at[0]) ** 2 + (y - at[1]) ** 2) / 250) for at, move in pulls)
    grey = cv2.imread(str(FOLDER / f"{person}.jpg"), cv2.IMREAD_GRAYSCALE)
    return cv2.remap(grey, x + take * 0.7, (y - down).astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


@cache
def faces(people, labels=tuple(MOVES), takes=2):
    """What `fit` takes."""
    rows = [(person, label, take) for person in people for label in labels for take in range(takes)]
    pictures = np.array([normalised(photo(*row), FACE_POINTS) for row in rows])
    return pictures, np.array([LABELS.index(row[1]) for row in rows]), np.array([row[0] for row in rows])
