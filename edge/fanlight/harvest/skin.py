"""The thesis's skin detection and oval test. They suggest where a face may be, and never rule one out."""

import cv2
import numpy as np

from fanlight.core.values import Box

# Luma, red and blue chroma. Luma is left wide open, because it differs most between people.
SKIN_LOW, SKIN_HIGH = np.array([12, 133, 77]), np.array([255, 173, 127])
MIN_OVALNESS = 0.7
MAX_ELONGATION = 2.2


def skin(compensated: np.ndarray) -> np.ndarray:
    return cv2.inRange(cv2.cvtColor(compensated, cv2.COLOR_BGR2YCrCb), SKIN_LOW, SKIN_HIGH)


def ovalness(contour: np.ndarray) -> float:
    """The share of a shape that lies in the ellipse with its own moments; 0 if that is long or lies on its side."""
    left, top, width, height = cv2.boundingRect(contour)
    shape = np.zeros((height, width), np.uint8)
    cv2.drawContours(shape, [contour], 0, (1,), cv2.FILLED, offset=(-left, -top))
    points = np.array(np.nonzero(shape), np.float64)
    points -= points.mean(1, keepdims=True)
    (down, both), (_, across) = points @ points.T / points.shape[1] + np.eye(2) / 12
    determinant = down * across - both**2
    if across > 1.3 * down or (down + across) / determinant**0.5 > MAX_ELONGATION + 1 / MAX_ELONGATION:
        return 0.0
    inside = (across * points[0] ** 2 - 2 * both * points[0] * points[1] + down * points[1] ** 2) <= 4 * determinant
    return float(inside.sum() / (4 * np.pi * determinant**0.5 + len(inside) - inside.sum()))


def ovals(mask: np.ndarray, least_height: float) -> list[Box]:
    """The smallest rectangle round each oval patch of the mask, the most oval first."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = ((Box(*cv2.boundingRect(contour)), contour) for contour in contours)
    scored = [(ovalness(contour), box) for box, contour in boxes if box.height >= least_height]
    return [box for score, box in sorted(scored, reverse=True) if score >= MIN_OVALNESS]
