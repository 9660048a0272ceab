"""The learned face descriptors."""

import cv2
import numpy as np

from fanlight.core.network import Network
from fanlight.features.fusion import FACE, unit

NEARNESS = 12  # how sharply nearer prototypes count for more


def embed(network: Network, crop: np.ndarray) -> np.ndarray:
    """256 numbers for an aligned face. Their direction is who it is; their length, up to 1, falls for a hard face."""
    return network(cv2.cvtColor(crop[FACE], cv2.COLOR_BGR2RGB).astype(np.float32))


def distinctive(direction: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Take away what faces of this sort have in common, which is what makes strangers match each other."""
    weights = np.exp(NEARNESS * (prototypes @ direction))
    return unit(direction - weights @ prototypes / weights.sum())


def embed_with_teacher(teacher: Network, crop: np.ndarray) -> np.ndarray:
    """A direction in 512 numbers, from the larger network that the embedder learned from. It reads the whole crop."""
    return unit(teacher(cv2.cvtColor(crop, cv2.COLOR_BGR2RGB).astype(np.float32)))
