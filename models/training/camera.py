"""What light and a cheap camera do to a picture."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

LEVELS = np.arange(256, dtype=np.float32)[:, None, None] / 255
NOISE_SIDE = 512


def expose(pixels: np.ndarray, rng: Generator, darkest: float) -> np.ndarray:
    """Apply gain down to `darkest`, gamma, a colour cast and the veil that backlight throws over a lens."""
    gain = np.exp(rng.uniform(np.log(darkest), 0.3) + rng.normal(0, rng.choice([0.04, 0.16]), 3))
    veil = rng.uniform(0, 0.18) * rng.random() * rng.uniform(0.6, 1, 3)
    curve = LEVELS ** np.exp(rng.normal(0, 0.25)) * gain + veil
    return cv2.LUT(pixels, np.clip(curve * 255, 0, 255).astype(np.uint8))


def shade(pixels: np.ndarray, rng: Generator) -> np.ndarray:
    """Light the picture from one side."""
    field = np.clip(128 * np.exp(rng.normal(0, 0.45, (3, 4, 1)) + rng.normal(0, 0.06, (3, 4, 3))), 0, 255)
    return cv2.multiply(pixels, cv2.resize(field.astype(np.uint8), pixels.shape[1::-1]), scale=1 / 128)


def smear(pixels: np.ndarray, rng: Generator, reach: int) -> np.ndarray:
    """Add motion blur of up to `reach` pixels each way."""
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    x, y = (int(offset) for offset in rng.integers(-reach, reach + 1, 2))
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), (1,))
    return cv2.filter2D(pixels, -1, kernel / kernel.sum())


def coarsen(pixels: np.ndarray, scale: float) -> np.ndarray:
    small = cv2.resize(cv2.GaussianBlur(pixels, (0, 0), 0.35 / scale), None, fx=scale, fy=scale)
    return cv2.resize(small, pixels.shape[1::-1])


@cache
def noise_sheet() -> np.ndarray:
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 26, (NOISE_SIDE, NOISE_SIDE, 1)) + rng.normal(0, 18, (NOISE_SIDE, NOISE_SIDE, 3))
    return np.clip(128 + noise, 0, 255).astype(np.uint8)


def record(pixels: np.ndarray, rng: Generator) -> np.ndarray:
    """Add sensor noise and compression, and sometimes make the picture grey or infrared."""
    if rng.random() < 0.4:
        height, width = pixels.shape[:2]
        top, left = rng.integers(NOISE_SIDE - height), rng.integers(NOISE_SIDE - width)
        strength = rng.uniform(0.02, 0.2)
        noise = noise_sheet()[top : top + height, left : left + width]
        pixels = cv2.addWeighted(pixels, 1, noise, strength, -128 * strength)
    if rng.random() < 0.17:
        # Infrared is closest to the red channel, and a camera without a filter tints it pink.
        mix = (0.11, 0.59, 0.3) if rng.random() < 0.6 else (0.0, 0.15, 0.85)
        tint = (1.0, 1.0, 1.0) if rng.random() < 0.75 else (1.0, rng.uniform(0.7, 0.95), 1.05)
        pixels = cv2.transform(pixels, np.outer(tint, mix))
    if rng.random() < 0.15:
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))])[1]
        pixels = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return pixels
