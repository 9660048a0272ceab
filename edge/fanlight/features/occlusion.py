"""Finds what covers a face: cloth, a lens or a hand holds less information than eyes and a mouth do."""

import cv2
import numpy as np

from fanlight.features.wld import LEVELS, excitation_and_direction, halved

# Sizes are in pixels of the halved face.
STEP, STEPS = 12, 9  # excitation is counted in STEPS bins round 0, each STEP levels wide
WINDOW = 7
BIT = 64  # entropy is in units of 1 / BIT of a bit
RICHEST_COVER = round(1.25 * BIT)  # Otsu splits a bare face too; what is richer than this is never a cover
OPENING, CLOSING, RIM = 5, 5, 9
# Brows and cheeks are plain too, so a cover must reach an eye, the nose or the mouth.
FEATURES = np.zeros((64, 52), bool)
FEATURES[19:22, 11:16] = FEATURES[19:22, 36:41] = FEATURES[34:37, 23:29] = FEATURES[44:49, 18:34] = True


def entropy(small: np.ndarray) -> np.ndarray:
    """For each pixel, the entropy of the differential excitation round it."""
    # Excitation divides by brightness. Without the lift, the noise in a dark lens would count as detail.
    excitation = excitation_and_direction((small >> 1) + 128)[0].astype(np.int16)
    bins = np.clip((excitation - (LEVELS - STEP * STEPS) // 2) // STEP, 0, STEPS - 1)
    counts = cv2.boxFilter(np.eye(STEPS, dtype=np.uint8)[bins], -1, (WINDOW, WINDOW), normalize=False)
    shares = np.arange(WINDOW**2 + 1).clip(1e-9) / WINDOW**2
    return np.rint(-shares * np.log2(shares) * BIT).astype(np.uint8).take(counts).sum(2, dtype=np.uint8)


def _disc(width: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def covered(face: np.ndarray) -> np.ndarray:
    """Which pixels of a 128 x 104 face seem covered."""
    richness = entropy(halved(face))
    split = cv2.threshold(richness, 0, 1, cv2.THRESH_OTSU)[0]
    plain = (richness <= min(split, RICHEST_COVER)).astype(np.uint8)
    opened = cv2.morphologyEx(plain, cv2.MORPH_OPEN, _disc(OPENING))
    patches = cv2.connectedComponents(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, _disc(CLOSING)))[1]
    reaching = np.isin(patches, patches[FEATURES]) & (patches > 0)
    # A cover's own edge is rich, and hides its rim from every window that holds it.
    return cv2.dilate(reaching.astype(np.uint8), _disc(RIM)).repeat(2, 0).repeat(2, 1).astype(bool)
