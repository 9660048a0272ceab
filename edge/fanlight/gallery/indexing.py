"""Keeps each model's templates filed under clusters. A change touches only the clusters that it concerns."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fanlight.core.images import from_jpeg
from fanlight.features.fusion import unit
from fanlight.gallery import clusters
from fanlight.gallery.matchers import Matcher
from fanlight.store import templates
from fanlight.store.database import Store

BATCH = 200  # faces for each transaction when templates are rebuilt


def add(store: Store, models: Sequence[str], faces: Mapping[int, Sequence[np.ndarray]]) -> None:
    """File each face's templates, one for each model, under the nearest clusters. Call this in a transaction."""
    for model, vectors in zip(models, zip(*faces.values(), strict=True), strict=bool(faces)):
        if not len((held := templates.clusters(store, model)).ids):
            templates.add_cluster(store, model, vectors[0])
            held = templates.clusters(store, model)
        homes = held.ids[clusters.nearest(np.stack(vectors), held.centres)]
        templates.add(store, model, list(faces), vectors, homes.tolist())


def recentre(store: Store, model: str, changed: Iterable[int]) -> None:
    """Work out these clusters' centres and qualities from the members that they now have."""
    members = {cluster: templates.members(store, cluster)[1] for cluster in changed}
    for cluster, vectors in members.items():
        if len(vectors):
            templates.set_centre(store, cluster, len(vectors), unit(vectors.sum(0)))
        else:
            templates.delete_cluster(store, cluster)
    held = templates.clusters(store, model)
    for cluster, vectors in members.items():
        if len(vectors):
            own, others = held.centres[held.ids == cluster][0], held.centres[held.ids != cluster]
            templates.set_quality(store, cluster, clusters.silhouette(vectors, own, others))


def rebalance(store: Store, model: str, since: int) -> None:
    """Split the clusters that have doubled, and recentre, after adding templates beyond the id `since`."""
    with store.reading():
        grown = templates.grown_clusters(store, model, since, 2 * clusters.SIZE)
        crowded = [templates.members(store, cluster) for cluster, size in grown.items() if size > 2 * clusters.SIZE]
    # Fitting is slow, so it happens before the turn to write.
    splits = [
        (np.array(ids), vectors, clusters.partition(vectors, len(ids) // clusters.SIZE)) for ids, vectors in crowded
    ]
    with store.writing():
        changed = set(grown)
        for ids, vectors, parts in splits:
            for part in range(1, parts.max() + 1):
                cluster = templates.add_cluster(store, model, vectors[0])
                # They may have left another cluster, if another process has split the same one meanwhile.
                changed |= {cluster, *templates.move(store, ids[parts == part].tolist(), cluster)}
        recentre(store, model, changed)
    if any(parts.max() for _, _, parts in splits):  # k-means is uneven, so a part may still be too large
        rebalance(store, model, templates.last_id(store))


def templates_of(crop: bytes, matcher: Matcher) -> list[np.ndarray]:
    """A stored face's template for each of the matcher's models; none if the face is damaged."""
    return [] if not crop or (image := from_jpeg(crop)) is None else matcher.templates(image)


def bring_up_to_date(store: Store, matcher: Matcher, after: int = 0) -> None:
    """Make this matcher's templates for each face that lacks them, and drop those of its older versions.

    Faces up to the number `after` are known to have theirs.
    """
    model, since = matcher.models[0], templates.last_id(store)
    if not (faces := templates.faces_lacking(store, model, after)):
        return
    for start in range(0, len(faces), BATCH):
        crops = templates.crops_lacking(store, model, faces[start : start + BATCH])
        vectors = {face: made for face, crop in crops.items() if (made := templates_of(crop, matcher))}
        with store.writing():  # asked again, because another process may have erased or done some meanwhile
            add(store, matcher.models, {face: vectors[face] for face in templates.crops_lacking(store, model, vectors)})
    templates.delete_other_versions(store, matcher.name, matcher.version)
    for model in matcher.models:
        rebalance(store, model, since)
