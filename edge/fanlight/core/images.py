"""Small steps on image arrays that several stages share."""

import cv2
import numpy as np

from fanlight.core.values import Box

SAMPLES = 4  # each way, for each pixel of a window that is too large to be copied whole


def resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize without aliasing, by halvings: OpenCV does those ten times faster than a general area average."""
    doublings = 0
    while size[0] << doublings < image.shape[1] / 2.1:
        doublings += 1
    image = cv2.resize(image, (size[0] << doublings, size[1] << doublings))
    for _ in range(doublings):
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def warped(image: np.ndarray, warp: np.ndarray, side: int) -> np.ndarray:
    """The square that a 2 x 3 similarity takes the image to. Beyond the image, its edge is drawn out."""
    doublings = 0
    while np.hypot(*warp[0, :2]) * 2**doublings < 0.6:
        doublings += 1
    # Coordinates count from pixel corners, but warpAffine counts from pixel centres.
    fine = warp * 2**doublings
    fine[:, 2] += fine[:, :2].sum(1) / 2 - 0.5
    square = cv2.warpAffine(image, fine, (side << doublings,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return resized(square, (side, side)) if doublings else square


def window(image: np.ndarray, around: Box, side: int) -> tuple[np.ndarray, Box]:
    """A square about as large as the box is high, resized; and exactly what it shows. Quicker than `warped`."""
    span = max(round(around.height), 1)
    left, top = (round(middle - span / 2) for middle in around.centre)
    height, width = image.shape[:2]
    left, top = min(max(left, 1 - span), width - 1), min(max(top, 1 - span), height - 1)
    part = image[max(top, 0) : top + span, max(left, 0) : left + span]
    if part.shape[:2] != (span, span) and (step := span / (SAMPLES * side)) > 1.5:
        warp = np.array([[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2]])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        part = cv2.warpAffine(image, warp, (SAMPLES * side,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    elif part.shape[:2] != (span, span):
        beyond = (-top, top + span - height, -left, left + span - width)
        above, below, before, after = (max(pixels, 0) for pixels in beyond)
        part = cv2.copyMakeBorder(part, above, below, before, after, cv2.BORDER_REPLICATE)
    return resized(part, (side, side)), Box(left, top, span, span)


def to_jpeg(image: np.ndarray, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(content: bytes) -> np.ndarray:
    """Decode one of Fanlight's own JPEGs. Users' photos go through `photos`."""
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
