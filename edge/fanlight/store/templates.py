"""Each model's templates, and the clusters that they are filed under.

A cluster gets a new revision with every change to it, to its templates or to their people. Whoever holds the gallery in
memory reads only such clusters again, so any new way to write those must give one too.
"""

import datetime
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fanlight.core.errors import DamagedError
from fanlight.store.database import Store

_OF_PEOPLE = "from templates join faces on faces.id = face join people on people.id = person"
_MAY_BE_NAMED = "consent_state = 'given' and (expires is null or expires >= ?)"
_LACKING = "not exists (select 1 from templates where face = faces.id and model = ?)"


@dataclass(frozen=True)
class Template:
    """One face as one model describes it."""

    face: int
    model: str
    vector: bytes  # see `encode`


@dataclass(frozen=True, eq=False)
class Clusters:
    """One model's clusters, in order of id."""

    ids: np.ndarray
    centres: np.ndarray
    qualities: np.ndarray


@dataclass(frozen=True, eq=False)
class Searchable:
    """One cluster, with only those members who may be named."""

    cluster: int
    centre: np.ndarray
    quality: float
    vectors: np.ndarray
    owners: list[str]  # the person of each vector
    names: dict[str, str]  # by id
    min_scores: dict[str, float]  # by id, of those who need more than the usual score


def _new_revision() -> int:
    """A new revision for a cluster. It is random, because a count would repeat itself after a restore."""
    return secrets.randbits(62)


def encode(vector: np.ndarray) -> bytes:
    """A vector as it is stored and sent: little-endian float32."""
    return vector.astype("<f4").tobytes()


def decode(blobs: Sequence[bytes]) -> np.ndarray | None:
    """Vectors, one a row, or None if any is garbled. One that is too long would outscore every true match."""
    try:
        vectors = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1 if blobs else 0)
    except (TypeError, ValueError):
        return None
    return vectors if (np.einsum("ij,ij->i", vectors, vectors) < 1.01).all() else None


def matrix(blobs: Sequence[bytes]) -> np.ndarray:
    """Stored vectors, one a row. A garbled one is damage that the database did not notice."""
    if (vectors := decode(blobs)) is None:
        raise DamagedError("The database is damaged: a template is garbled")
    return vectors


def add(store: Store, model: str, faces: Sequence[int], vectors: Sequence[np.ndarray], homes: Sequence[int]) -> None:
    """Store a template for each face, in the cluster given for it."""
    rows = [
        {"face": face, "model": model, "cluster": home, "vector": encode(vector)}
        for face, vector, home in zip(faces, vectors, homes, strict=True)
    ]
    with store.writing():
        store.db.insert("templates", rows)
        grown = [(count, _new_revision(), home) for home, count in Counter(homes).items()]
        store.db.execute_many("update clusters set size = size + ?, revision = ? where id = ?", grown)


def of_faces(store: Store, faces: Collection[int]) -> list[Template]:
    return store.db.records(Template, "select * from templates where face in ? order by id", [list(faces)])


def searchable(store: Store, ids: Collection[int], today: datetime.date) -> list[Searchable]:
    """Those of these clusters in which anyone may be named today."""
    with store.reading():
        held = store.db.rows("select id, centre, quality from clusters where id in ?", [list(ids)])
        sql = f"select cluster, person, name, least_score, vector {_OF_PEOPLE} where cluster in ? and {_MAY_BE_NAMED}"
        rows = store.db.rows(f"{sql} order by cluster, templates.id", [list(ids), today.isoformat()])
    found, members_of = [], {cluster: list(group) for cluster, group in groupby(rows, lambda row: row[0])}
    for cluster, centre, quality in (row for row in held if row[0] in members_of):
        _, owners, names, scores, blobs = zip(*members_of[cluster], strict=True)
        vectors = matrix([centre, *blobs])  # together, so that even a lone template must have the right length
        raised = {person: score for person, score in zip(owners, scores, strict=True) if score > 0}
        named = dict(zip(owners, names, strict=True))
        found.append(Searchable(cluster, vectors[0], quality, vectors[1:], list(owners), named, raised))
    return found


def of_expired(store: Store, model: str, today: datetime.date) -> tuple[list[str], np.ndarray]:
    """The person and vector of each template of those whose consent was given, but has expired."""
    sql = f"select person, vector {_OF_PEOPLE} where model = ? and consent_state = 'given' and expires < ?"
    rows = store.db.rows(sql, [model, today.isoformat()])
    return [row[0] for row in rows], matrix([row[1] for row in rows])


def cluster_revisions(store: Store, model: str) -> dict[int, int]:
    return dict(store.db.rows("select id, revision from clusters where model = ?", [model]))


def clusters_expiring(store: Store, model: str, first: datetime.date, last: datetime.date) -> set[int]:
    """The clusters of those who may be named on the first of these days, but not on the last."""
    sql = f"select cluster {_OF_PEOPLE} where model = ? and expires >= ? and expires < ?"
    return set(store.db.column(sql, [model, first.isoformat(), last.isoformat()]))


def revise_clusters_of(store: Store, person: str) -> None:
    """Note that the person with this id has changed."""
    theirs = "select cluster from faces join templates on face = faces.id where person = ?"
    store.db.execute(f"update clusters set revision = ? where id in ({theirs})", [_new_revision(), person])


def last_id(store: Store) -> int:
    return store.db.value("select max(id) from templates") or 0


def revision(store: Store) -> int:
    """A number that changes whenever a person, a template or a cluster does."""
    return store.db.value("select revision from gallery")


def last_face(store: Store) -> int:
    return store.db.value("select max(id) from faces") or 0


def faces_lacking(store: Store, model: str, after: int = 0) -> list[int]:
    """The numbers, above `after`, of the faces that have no template of this model."""
    return store.db.column(f"select id from faces where id > ? and {_LACKING} order by id", [after, model])


def crops_lacking(store: Store, model: str, faces: Collection[int]) -> dict[int, bytes]:
    """The crops, by number, of those of these faces that still have no template of this model."""
    return dict(store.db.rows(f"select id, crop from faces where id in ? and {_LACKING}", [list(faces), model]))


def delete_other_versions(store: Store, name: str, version: str) -> None:
    """Drop the templates and clusters that a matcher made before its present version."""
    with store.writing():
        held = store.db.column("select distinct model from clusters")
        old = [model for model in held if model.startswith(f"{name}:") and not model.startswith(f"{version}:")]
        for table in ("templates", "clusters") if old else ():
            store.db.execute(f"delete from {table} where model in ?", [old])


def clusters(store: Store, model: str) -> Clusters:
    rows = store.db.rows("select id, centre, quality from clusters where model = ? order by id", [model])
    ids, qualities = np.array([row[0] for row in rows], int), np.array([row[2] for row in rows])
    return Clusters(ids, matrix([row[1] for row in rows]), qualities)


def add_cluster(store: Store, model: str, centre: np.ndarray) -> int:
    row = {"model": model, "size": 0, "quality": 1, "centre": encode(centre)}
    return store.db.insert_numbered("clusters", row) or 0


def set_centre(store: Store, cluster: int, size: int, centre: np.ndarray) -> None:
    sql = "update clusters set size = ?, centre = ?, revision = ? where id = ?"
    with store.writing():
        store.db.execute(sql, [size, encode(centre), _new_revision(), cluster])
        store.db.execute("update gallery set revision = revision + 1")  # no trigger watches the clusters


def set_quality(store: Store, cluster: int, quality: float) -> None:
    store.db.execute("update clusters set quality = ?, revision = ? where id = ?", [quality, _new_revision(), cluster])


def delete_cluster(store: Store, cluster: int) -> None:
    store.db.execute("delete from clusters where id = ?", [cluster])


def members(store: Store, cluster: int) -> tuple[list[int], np.ndarray]:
    """The ids and vectors of a cluster's templates."""
    rows = store.db.rows("select id, vector from templates where cluster = ? order by id", [cluster])
    return [row[0] for row in rows], matrix([row[1] for row in rows])


def grown_clusters(store: Store, model: str, since: int, max_size: int) -> dict[int, int]:
    """The sizes, by id, of the clusters that are too large or have templates beyond the id `since`."""
    added_to = "id in (select cluster from templates where id > ?)"
    sql = f"select id, size from clusters where model = ? and (size > ? or {added_to})"
    return dict(store.db.rows(sql, [model, max_size, since]))


def clusters_of_faces(store: Store, faces: Collection[int]) -> dict[str, set[int]]:
    """The clusters that hold these faces' templates, by model."""
    found = defaultdict(set)
    for model, cluster in store.db.rows("select model, cluster from templates where face in ?", [list(faces)]):
        found[model].add(cluster)
    return found


def move(store: Store, ids: Collection[int], cluster: int) -> list[int]:
    """File these templates under another cluster. Returns the clusters that they were in."""
    with store.writing():
        left = store.db.column("select distinct cluster from templates where id in ?", [list(ids)])
        store.db.execute("update templates set cluster = ? where id in ?", [cluster, list(ids)])
    return left
