"""Sketches of templates, a sixteenth of their size, which tell quickly which few are worth comparing in full.

Each bit says on which side of a random plane a vector lies. The smaller the angle between two vectors, the fewer of
their bits differ.
"""

from functools import cache

import cv2
import numpy as np

GROUP = 32  # values that a plane cuts across; planes across the whole vector would slow the loading of a gallery
SHORTLIST = 300  # as many do for a larger gallery, since the score that a match needs rises with its size


@cache
def _planes() -> np.ndarray:
    """The planes that give a sketch's bits: two sets, each at right angles, so that the bits repeat little."""
    rng = np.random.default_rng(0)
    return np.hstack([np.linalg.qr(rng.standard_normal((GROUP, GROUP)))[0] for _ in range(2)]).astype(np.float32)


def sketch(vectors: np.ndarray) -> np.ndarray:
    """A row of bytes for each vector, whose length must be a multiple of GROUP."""
    # Each group takes values from all along the vector, so that its parts count as much as they do in a cosine.
    groups = vectors.reshape(len(vectors), GROUP, -1).swapaxes(1, 2).reshape(-1, GROUP)
    return np.packbits(groups @ _planes() > 0).reshape(len(vectors), -1)


def shortlist(sketches: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The rows of the sketches that are most like this vector's."""
    _, rows = cv2.batchDistance(sketch(vector[None]), sketches, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=SHORTLIST)
    return rows[0]
