"""What the nearest-neighbour classifiers keep of their training faces."""

import numpy as np

CLUSTERS = 16  # at most, for one label
MIN_CLUSTER = 8  # so that no prototype is one person's photo


def _cluster_means(histograms: np.ndarray) -> np.ndarray:
    from sklearn.cluster import MiniBatchKMeans

    if (clusters := min(len(histograms) // (2 * MIN_CLUSTER), CLUSTERS)) < 2:
        return histograms.mean(0, keepdims=True)
    roots = np.sqrt(histograms.reshape(len(histograms), -1))  # Euclid's distance between roots is near chi-square
    places = MiniBatchKMeans(clusters, n_init=1, random_state=0).fit_predict(roots)
    large = np.flatnonzero(np.bincount(places) >= MIN_CLUSTER)
    return np.array([histograms[places == cluster].mean(0) for cluster in large])


def prototypes(histograms: np.ndarray, labels: np.ndarray, clustered: bool) -> tuple[np.ndarray, np.ndarray]:
    """The faces, or the means of their clusters, in the order of their labels; and where each label's begin."""
    groups = [histograms[labels == label] for label in np.unique(labels)]
    groups = [_cluster_means(group) for group in groups] if clustered else groups
    return np.concatenate(groups), np.cumsum([0, *map(len, groups[:-1])])


def nearest(distances: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """From the distances to all prototypes, those to the nearest of each label."""
    return np.minimum.reduceat(distances, starts.astype(int))
