"""Moves what belongs to one record to another of the same person."""

from fanlight.store import faces, marks, marks_due
from fanlight.store.database import Store
from fanlight.store.people import Person, new_uid

# The tables whose `person` column holds an id, and whose rows can simply change hands.
BY_ID = ("hits", "audit")


def hand_over(store: Store, gone: Person, kept: Person) -> None:
    """Move what belongs to one record to the other.

    Call this in a transaction, once `gone` has no photo that `kept` has too.
    """
    db = store.db
    # A door deletes the photos that it knows as the other's, so it must get them as new ones.
    moved = [(kept.id, new_uid(), face.id) for face in faces.of(store, [gone.id])]
    db.execute_many("update faces set person = ?, uid = ? where id = ?", moved)
    own = "in (select id from faces where person = :id)"
    db.execute(f"delete from alike_faces where face {own} and other {own}", {"id": kept.id})
    for table in BY_ID:
        db.execute(f"update {table} set person = ? where person = ?", [kept.id, gone.id])
    marks.hand_over(store, gone.uid, kept.uid)
    marks_due.add_for_people(store, [kept.uid], 0, 2**35)
    former = db.column("select hash from former_ids where person = ?", [gone.uid])
    db.insert("former_ids", [{"person": kept.uid, "hash": each} for each in former], "do nothing")
    # Late hits are taken from the doors of groups that a person was once in.
    past = db.column("select name from memberships where person = ?", [gone.uid])
    db.insert("memberships", [{"person": kept.uid, "name": name, "current": False} for name in past], "do nothing")
    db.execute("update merged set kept = ? where kept = ?", [kept.uid, gone.uid])
    db.upsert("merged", "uid", {"uid": gone.uid, "kept": kept.uid})
