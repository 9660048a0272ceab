"""Groups of similar templates, and how good each group is."""

import numpy as np

from fanlight.features.fusion import unit

SIZE = 96  # a smaller cluster's centre says more about its members, but each cluster costs a call to search
FITTING_SAMPLE = 40  # templates for each cluster; more make k-means slower and little better
ROUNDS = 15


def partition(vectors: np.ndarray, count: int) -> np.ndarray:
    """The cluster of each unit vector by spherical k-means, numbered from 0 without gaps.

    scikit-learn's k-means takes longer to import than this takes to run on a college's photos.
    """
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: FITTING_SAMPLE * count]]
    centres = sample[:count]
    for _ in range(ROUNDS):
        homes = nearest(sample, centres)
        before, centres = centres, np.stack([unit(sample[homes == home].sum(0)) for home in np.unique(homes)])
        if np.array_equal(centres, before):
            break
    return np.unique(nearest(vectors, centres), return_inverse=True)[1]


def nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The row of each vector's nearest centre."""
    return np.concatenate([(part @ centres.T).argmax(1) for part in np.array_split(vectors, len(vectors) // 4096 + 1)])


def silhouette(members: np.ndarray, centre: np.ndarray, other_centres: np.ndarray) -> float:
    """A cluster's quality, from -1 to 1: how much nearer its members are to its centre than to the next."""
    if not len(other_centres):
        return 1.0
    own, next_best = 1 - members @ centre, 1 - (members @ other_centres.T).max(1)
    return float(np.mean((next_best - own) / np.maximum(np.maximum(own, next_best), 1e-6)))
