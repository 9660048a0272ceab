"""Face masks: a masked face is matched better against a template that wears one too."""

import cv2
import numpy as np

_RIGHT_HALF = np.array([(8, 67), (40, 73), (39, 92), (32, 106), (16, 117), (0, 120)])
_OUTLINE = np.concatenate([_RIGHT_HALF, _RIGHT_HALF[::-1] * (-1, 1)]) + (56, 0)  # on an aligned face


def with_mask(crop: np.ndarray) -> np.ndarray:
    return cv2.fillPoly(crop.copy(), [_OUTLINE], (150, 140, 130), cv2.LINE_AA)


def mask_evidence(embedding: np.ndarray, lbp_hog: np.ndarray) -> np.ndarray:
    """What a linear test for a mask reads. The last number carries its bias."""
    return np.concatenate([embedding, lbp_hog * np.float32(3), np.array([np.linalg.norm(embedding), 1], np.float32)])
