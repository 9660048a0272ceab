"""Removes people, or one wrong photo, so that no byte of them stays in the data folder."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlite_utils import Database

from fanlight.core.errors import RecordError
from fanlight.gallery import people, templates
from fanlight.store import audit
from fanlight.store.database import Store


def delete_faces(db: Database, faces: Sequence[int]) -> None:
    touched = defaultdict(set)
    for face in faces:
        for model, cluster in db.execute("select model, cluster from templates where face = ?", [face]).fetchall():
            touched[model].add(cluster)
        db.execute("delete from faces where id = ?", [face])
    for model, clusters in touched.items():  # a centre is an average of faces, so it too must forget
        templates.recentre(db, model, clusters)


def delete_people(db: Database, uids: Iterable[str]) -> int:
    """With their photos and hits. Returns how many were held."""
    held = [row[0] for uid in uids for row in db.execute("select id from people where uid = ?", [uid])]
    delete_faces(
        db, [row[0] for person in held for row in db.execute("select id from faces where person = ?", [person])]
    )
    db.conn.executemany("delete from people where id = ?", ([person] for person in held))
    return len(held)


def forget(db: Database, proofs: Mapping[str, str | None]) -> None:
    """Erase the people, photos and hits that have these uids, and remember never to take them back."""
    if not proofs:
        return
    uids = [[uid] for uid in proofs]
    for _ in range(delete_people(db, proofs)):
        audit.note(db, "a person erased")
    # A photo that was learned from a hit goes with the hit, if that turns out to be of someone else.
    sql = "select id from faces where uid = ?1 or digest = ?1"
    delete_faces(db, [row[0] for uid in uids for row in db.execute(sql, uid)])
    db.conn.executemany("delete from hits where id = ?", uids)
    db.conn.executemany(
        "insert into erased values (?1, ?2) on conflict do update set proof = coalesce(?2, proof)", proofs.items()
    )
    db.execute(
        "delete from outbox where person in (select uid from erased)"
        " or kind = 'hit' and hit in (select uid from erased)"
    )


def erase(store: Store, ids: Sequence[str]) -> None:
    """All of them, or none if one is unknown. `upkeep.scrub_if_due` then clears the file's last traces."""
    with store.writing() as db:
        forget(db, dict.fromkeys(people.require_own(db, person)["uid"] for person in ids))


def erase_photo(store: Store, person: str, photo: int) -> None:
    with store.writing() as db:
        person = people.require(db, person)["id"]
        face = db.execute("select uid, from_hub from faces where id = ? and person = ?", [photo, person]).fetchone()
        if not face:
            raise RecordError(f"{person} has no photo {photo}; `fanlight people show` lists their photos")
        if face[1]:
            raise RecordError("That photo comes from the hub: erase it there, and every door will follow")
        forget(db, {face[0]: None})
        audit.note(db, "photo erased", person)
