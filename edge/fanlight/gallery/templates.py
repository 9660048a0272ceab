"""One model's templates and clusters in the database. Changes touch only the clusters that they concern."""

import datetime
import json
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from sqlite_utils import Database

from fanlight.core.errors import DamagedError
from fanlight.core.images import from_jpeg
from fanlight.features.fusion import unit
from fanlight.gallery import clusters
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import Matcher
from fanlight.store.database import Store

BATCH = 200  # faces for each transaction when templates are rebuilt


def _matrix(blobs: Sequence[bytes]) -> np.ndarray:
    if (vectors := decoded(blobs)) is None:
        raise DamagedError("The database is damaged: a template is garbled")
    return vectors


def decoded(blobs: Sequence[bytes]) -> np.ndarray | None:
    """None if any is garbled. SQLite would not notice, and one that is too long would outscore every true match."""
    try:
        vectors = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1 if blobs else 0)
    except (TypeError, ValueError):
        return None
    return vectors if (np.einsum("ij,ij->i", vectors, vectors) < 1.01).all() else None


def _blob(vector: np.ndarray) -> bytes:
    return vector.astype("<f4").tobytes()


def _centres(db: Database, model: str) -> tuple[np.ndarray, np.ndarray]:
    rows = db.execute("select id, centre from clusters where model = ? order by id", [model]).fetchall()
    return np.array([row[0] for row in rows], int), _matrix([row[1] for row in rows])


def _members(db: Database, cluster: int) -> tuple[list[int], np.ndarray]:
    rows = db.execute("select id, vector from templates where cluster = ?", [cluster]).fetchall()
    return [row[0] for row in rows], _matrix([row[1] for row in rows])


def _new_cluster(db: Database, model: str, centre: np.ndarray) -> int:
    sql = "insert into clusters values (null, ?, 0, 1, ?) returning id"
    return db.execute(sql, [model, _blob(centre)]).fetchone()[0]


def add(db: Database, models: Sequence[str], faces: dict[int, list[np.ndarray]]) -> None:
    """File each face's templates, one for each model, under the nearest clusters."""
    for model, vectors in zip(models, zip(*faces.values(), strict=True), strict=bool(faces)):
        if not db.table("clusters").count_where("model = ?", [model]):
            _new_cluster(db, model, vectors[0])
        ids, centres = _centres(db, model)
        homes = ids[clusters.nearest(np.stack(vectors), centres)].tolist()
        rows = ((face, model, home, _blob(vector)) for face, vector, home in zip(faces, vectors, homes, strict=True))
        db.conn.executemany("insert into templates values (null, ?, ?, ?, ?)", rows)
        db.conn.executemany("update clusters set size = size + 1 where id = ?", ([home] for home in homes))


def recentre(db: Database, model: str, changed: Iterable[int]) -> None:
    """Work out these clusters' centres and qualities from the members that they now have."""
    members = {cluster: _members(db, cluster)[1] for cluster in changed}
    for cluster, vectors in members.items():
        if len(vectors):
            db.table("clusters").update(cluster, {"size": len(vectors), "centre": _blob(unit(vectors.sum(0)))})
        else:
            db.table("clusters").delete(cluster)
    ids, centres = _centres(db, model)
    for cluster, vectors in members.items():
        if len(vectors):
            quality = clusters.silhouette(vectors, centres[ids == cluster][0], centres[ids != cluster])
            db.table("clusters").update(cluster, {"quality": quality})


def settle(store: Store, model: str, since: int) -> None:
    """After adding templates beyond the id `since`: split the clusters that have doubled, and recentre."""
    with store.reading() as db:
        added_to = "id in (select cluster from templates where id > :since)"
        sql = f"select id, size from clusters where model = :model and (size > :most or {added_to})"
        grown = dict(db.execute(sql, {"model": model, "since": since, "most": 2 * clusters.SIZE}).fetchall())
        crowded = [_members(db, cluster) for cluster, members in grown.items() if members > 2 * clusters.SIZE]
    # Fitting is slow, so it happens before the turn to write.
    splits = [
        (np.array(ids), vectors, clusters.partition(vectors, len(ids) // clusters.SIZE)) for ids, vectors in crowded
    ]
    with store.writing() as db:
        changed = {cluster for cluster in grown if db.table("clusters").count_where("id = ?", [cluster])}
        for ids, vectors, parts in splits:
            for part in range(1, parts.max() + 1):
                changed.add(cluster := _new_cluster(db, model, vectors[0]))
                # Asked afresh, in case another process has split the same cluster meanwhile.
                sql = "select distinct cluster from templates where id in (select value from json_each(?))"
                moved = ids[parts == part].tolist()
                changed.update(row[0] for row in db.execute(sql, [json.dumps(moved)]))
                db.conn.executemany(
                    "update templates set cluster = ? where id = ?", ([cluster, each] for each in moved)
                )
        recentre(db, model, changed)
    if any(parts.max() for _, _, parts in splits):  # k-means is uneven, so a part may still be too large
        settle(store, model, last_id(store))


def last_id(store: Store) -> int:
    with store.reading() as db:
        return db.execute("select coalesce(max(id), 0) from templates").fetchone()[0]


def bring_up_to_date(store: Store, matcher: Matcher) -> None:
    """Make this matcher's templates for each face that lacks them, and drop those of its older versions."""
    lacking = "not exists (select 1 from templates where face = faces.id and model = :model)"
    since = last_id(store)
    with store.reading() as db:
        faces = [
            row[0]
            for row in db.execute(f"select id from faces where {lacking} order by id", {"model": matcher.models[0]})
        ]
    if not faces:
        return
    for start in range(0, len(faces), BATCH):
        batch = {"model": matcher.models[0], "first": faces[start], "last": faces[start : start + BATCH][-1]}
        waiting = f"from faces where id between :first and :last and {lacking}"
        with store.reading() as db:
            crops = db.execute(f"select id, crop {waiting}", batch).fetchall()
        vectors = {face: matcher.templates(from_jpeg(crop)) for face, crop in crops}
        with store.writing() as db:  # asked again, because another process may have erased or done some meanwhile
            still = [row[0] for row in db.execute(f"select id {waiting}", batch)]
            add(db, matcher.models, {face: vectors[face] for face in still if face in vectors})
    with store.writing() as db:
        for table in ("templates", "clusters"):
            db.table(table).delete_where(
                "model glob ? and model not glob ?", [f"{matcher.name}:*", f"{matcher.version}:*"]
            )
    for model in matcher.models:
        settle(store, model, since)


def load_index(db: Database, model: str, today: datetime.date) -> Index:
    """The templates of everyone whose consent has not expired."""
    rows = db.execute(
        "select cluster, person, vector from templates join faces on faces.id = face join people on people.id = person"
        " where model = ? and (expires is null or expires >= ?) order by cluster",
        [model, today.isoformat()],
    ).fetchall()
    members = Counter(row[0] for row in rows)
    ids, centres = _centres(db, model)
    qualities = np.array(
        [row[0] for row in db.execute("select quality from clusters where model = ? order by id", [model])]
    )
    kept, sizes = np.array([each in members for each in ids.tolist()], bool), np.array([*members.values()], int)
    return Index(_matrix([row[2] for row in rows]), [row[1] for row in rows], sizes, centres[kept], qualities[kept])
