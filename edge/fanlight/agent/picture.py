"""Notices a camera that gives frames in which nobody could be seen."""

import math
import zlib
from typing import Literal

import cv2
import numpy as np

PictureFault = Literal["dark", "covered", "frozen"]
DESCRIPTIONS: dict[PictureFault, str] = {
    "dark": "The picture is black: the lights are off, or the lens is covered",
    "covered": "The picture is blank: the lens is covered, or it faces a bare wall",
    "frozen": "The picture is frozen: the camera keeps sending the same frame",
}

CHECK_SECONDS = 0.9
BLANK_SECONDS = 3  # somebody who brushes past the lens is no fault
# A sensor's noise changes every frame. A video codec may smooth it away until the next key frame.
FROZEN_SECONDS, FROZEN_VIDEO_SECONDS = 10, 40
SAMPLE_SIZE, CELL = (256, 192), 4
MIDDLE = slice(24, 168)  # network cameras print a clock and a name above or below these rows
BLACK, DIM = 20, 60  # grey levels
MIN_EDGE = 3  # grey levels between a cell and its surroundings
MIN_SHARE = 0.01  # of the cells; fewer that are lit or have an edge are a pilot lamp or a chink of light


def _sample(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.resize(image, SAMPLE_SIZE)[MIDDLE], cv2.COLOR_BGR2GRAY)


def blankness(image: np.ndarray) -> PictureFault | None:
    """Why one picture shows nothing, if so. A dim blank counts as dark, as it may be an unlit hall at high gain."""
    cells = cv2.resize(_sample(image), None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    if np.mean(cells > BLACK) < MIN_SHARE:
        return "dark"
    if np.mean(cv2.absdiff(cells, cv2.blur(cells, (3, 3))) > MIN_EDGE) >= MIN_SHARE:
        return None
    return "dark" if cells.mean() < DIM else "covered"


class PictureCheck:
    """Follows a live camera's pictures, and holds in `fault` what has been wrong with them for some seconds."""

    def __init__(self) -> None:
        self.fault: PictureFault | None = None
        self._checksum: int | None = None
        self._checked_at = self._clear_at = self._changed_at = -math.inf

    def see(self, image: np.ndarray, time: float, is_predicted: bool = False) -> None:
        """Take in one picture. `time` and `is_predicted` are those of the image's `Frame`."""
        if time - self._checked_at < CHECK_SECONDS:
            return
        self._checked_at, checksum = time, zlib.crc32(_sample(image).data)
        if checksum != self._checksum:
            self._checksum, self._changed_at = checksum, time
        if blank := blankness(image):
            self.fault = blank if time - self._clear_at >= BLANK_SECONDS else None
        else:
            is_frozen = time - self._changed_at >= (FROZEN_VIDEO_SECONDS if is_predicted else FROZEN_SECONDS)
            self.fault, self._clear_at = "frozen" if is_frozen else None, time
