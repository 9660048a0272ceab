"""Groups of similar templates, and how good each group is."""

import warnings

import numpy as np

SIZE = 96  # a smaller cluster's centre says more about its members, but each cluster costs a call to search
FITTING_SAMPLE = 40  # templates for each cluster; more make k-means slower and little better


def partition(vectors: np.ndarray, count: int) -> np.ndarray:
    """The cluster of each vector, numbered from 0 without gaps."""
    from sklearn.cluster import KMeans  # slow to import, and a running door never needs it
    from sklearn.exceptions import ConvergenceWarning

    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: FITTING_SAMPLE * count]]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # copies of one photo
        centres = KMeans(count, init="random", n_init=1, max_iter=15, random_state=0).fit(sample).cluster_centers_
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return np.unique(nearest(vectors, centres), return_inverse=True)[1]


def nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.concatenate([(part @ centres.T).argmax(1) for part in np.array_split(vectors, len(vectors) // 4096 + 1)])


def silhouette(members: np.ndarray, centre: np.ndarray, other_centres: np.ndarray) -> float:
    """A cluster's quality, from -1 to 1: how much nearer its members are to its centre than to the next."""
    if not len(other_centres):
        return 1.0
    own, next_best = 1 - members @ centre, 1 - (members @ other_centres.T).max(1)
    return float(np.mean((next_best - own) / np.maximum(np.maximum(own, next_best), 1e-6)))
