"""What has been found to be wrong with the stored photos, and which people have been told apart."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fanlight.store import templates
from fanlight.store.connection import stored_as_json
from fanlight.store.database import Store

_UNINSPECTED = "not exists (select 1 from face_checks where face = faces.id and faults is not null)"
_UNCOMPARED = "not exists (select 1 from face_checks where face = faces.id and compared)"


@dataclass(frozen=True)
class PoorPhoto:
    """A stored photo that has faults."""

    person: str
    photo: int
    faults: list[str] = field(metadata=stored_as_json(list))


@dataclass(frozen=True)
class AlikePair:
    """Two ids whose photos are so alike that a door may take one for the other."""

    person: str
    other: str
    score: float
    told_apart: bool  # someone has said that they are two people


def _of(person: str | None) -> tuple[str, list[Any]]:
    return ("true", []) if person is None else ("person = ?", [person])


def uninspected(store: Store, limit: int, person: str | None = None) -> dict[int, bytes]:
    """The crops, by number, of some photos or of one person's whose faults are not yet known."""
    where, values = _of(person)
    return dict(store.db.rows(f"select id, crop from faces where {where} and {_UNINSPECTED} limit ?", [*values, limit]))


def uncompared(store: Store) -> set[int]:
    """The numbers of the photos that have not yet been compared with the rest."""
    return set(store.db.column(f"select id from faces where {_UNCOMPARED}"))


def count_unchecked(store: Store) -> int:
    return store.db.count("faces", f"{_UNINSPECTED} or {_UNCOMPARED}")


def all_templates(store: Store, model: str) -> tuple[list[int], list[str], np.ndarray]:
    """The photo, person and vector of each of a model's templates, whatever the person's consent."""
    sql = "select face, person, vector from templates join faces on faces.id = face where model = ? order by face"
    rows = store.db.rows(sql, [model])
    return [row[0] for row in rows], [row[1] for row in rows], templates.matrix([row[2] for row in rows])


def _still_held(store: Store, faces: Collection[int]) -> set[int]:
    return set(store.db.column("select id from faces where id in ?", [list(faces)]))


def note_faults(store: Store, faults: Mapping[int, Sequence[str]]) -> None:
    """Record what was found in these photos, which may be nothing."""
    with store.writing():
        rows = ({"face": face, "faults": json.dumps(faults[face])} for face in _still_held(store, faults))
        store.db.upsert("face_checks", "face", *rows)


def note_compared(store: Store, faces: Collection[int], alike: Collection[tuple[int, int, float]]) -> None:
    """Record that these photos have been compared with all others, and the pairs that were alike, with their scores."""
    with store.writing():
        held = _still_held(store, [*faces, *(other for _, other, _ in alike)])
        store.db.upsert("face_checks", "face", *({"face": face, "compared": True} for face in faces if face in held))
        rows = [{"face": face, "other": other, "score": score} for face, other, score in alike if {face, other} <= held]
        store.db.insert("alike_faces", rows, "do nothing")


def poor_photos(store: Store, person: str | None = None) -> list[PoorPhoto]:
    where, values = _of(person)
    sql = f"select person, face as photo, faults from face_checks join faces on id = face where {where}"
    return store.db.records(PoorPhoto, f"{sql} and faults != '[]' order by person, face", values)


def alike_pairs(store: Store) -> list[AlikePair]:
    """Each pair once, with the lower id first; the most alike come first."""
    sql = """
        select one.id, two.id, score, exists (select 1 from told_apart where person = one.uid and other = two.uid)
        from alike_faces join faces as first on first.id = face join faces as second on second.id = other
            join people as one on one.id = first.person join people as two on two.id = second.person
        order by score desc"""
    pairs: dict[tuple[str, str], AlikePair] = {}
    for one, two, score, told_apart in store.db.rows(sql):
        ids = min(one, two), max(one, two)
        pairs.setdefault(ids, AlikePair(*ids, score, bool(told_apart)))
    return list(pairs.values())


def tell_apart(store: Store, uid: str, other: str) -> None:
    store.db.insert("told_apart", [{"person": uid, "other": other}, {"person": other, "other": uid}], "do nothing")


def are_told_apart(store: Store, uid: str, other: str) -> bool:
    return bool(store.db.count("told_apart", "person = ? and other = ?", [uid, other]))


def last_seen_before(store: Store, time: float) -> Iterable[tuple[str, float | None]]:
    """Those who had a photo by then and have no hit since, each with the time of their last hit, if it is kept."""
    last = "select max(time) from hits where person = people.id and not held"
    enrolled = "exists (select 1 from faces where person = people.id and added_at < :time)"
    sql = f"select * from (select id, ({last}) as last from people where {enrolled}) as seen"
    return store.db.rows(f"{sql} where last is null or last < :time order by id", {"time": time})
