"""Removes people, or one wrong photo, so that no byte of them stays in the data folder."""

from collections import defaultdict
from collections.abc import Sequence

from sqlite_utils import Database

from fanlight.core.errors import RecordError
from fanlight.gallery import people, templates
from fanlight.store import audit
from fanlight.store.database import Store


def _delete_faces(db: Database, faces: list[int]) -> None:
    touched = defaultdict(set)
    for face in faces:
        for model, cluster in db.execute("select model, cluster from templates where face = ?", [face]).fetchall():
            touched[model].add(cluster)
        db.table("faces").delete(face)
    for model, clusters in touched.items():  # a centre is an average of faces, so it too must forget
        templates.recentre(db, model, clusters)


def erase(store: Store, ids: Sequence[str]) -> None:
    """All of them, or none if one is unknown."""
    with store.writing() as db:
        known = {people.require(db, person)["id"] for person in ids}
        _delete_faces(
            db, [row[0] for each in known for row in db.execute("select id from faces where person = ?", [each])]
        )
        for person in known:
            db.table("people").delete(person)
            audit.note(db, "a person erased")
    store.scrub()


def erase_photo(store: Store, person: str, photo: int) -> None:
    with store.writing() as db:
        person = people.require(db, person)["id"]
        if not db.table("faces").count_where("id = ? and person = ?", [photo, person]):
            raise RecordError(f"{person} has no photo {photo}; `fanlight people show` lists their photos")
        _delete_faces(db, [photo])
        audit.note(db, "photo erased", person)
    store.scrub()
