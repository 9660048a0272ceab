"""The changes to the gallery that a door has not yet had, a page at a time."""

import json

from sqlite_utils import Database

from fanlight.hub import restores
from fanlight.hub.doors import Door
from fanlight.store import state
from fanlight.store.database import Store
from fanlight.sync import wire

PAGE_ROWS, PAGE_PHOTOS = 2000, 250
# Each uid's last change; and whether the person is in one of the door's groups (1), once was (0), or never (null).
LATEST = f"""
    select revision, tag, uid, uid in (select uid from erased),
        (select max(current) from memberships where person = uid and name in (select value from json_each(?)))
    from history
    where revision > ? and revision = (select max(revision) from history as later where later.uid = history.uid)
    order by revision limit {PAGE_ROWS}"""


def revision(db: Database) -> int:
    return db.execute("select coalesce(max(revision), 0) from history").fetchone()[0]


def page(store: Store, door: Door, ask: wire.ChangesRequest) -> wire.Changes:
    afresh = ask.cursor is None or ask.cursor.groups != door.groups
    start = wire.Cursor(revision=0, tag="", groups=door.groups)
    changes = wire.Changes(stamp=ask.stamp, made=store.clock.now(), clock_trusted=store.clock.trusted, cursor=start)
    with store.reading() as db:
        if ask.acked <= door.received and (not ask.cursor or _is_ours(db, ask.cursor)):
            changes.afresh, changes.cursor = afresh, ask.cursor.model_copy() if ask.cursor and not afresh else start
            _fill(db, changes, ask.model)
            return changes
    with store.writing() as db:
        restores.notice(db, door.name, store.clock.now())
    return changes.model_copy(update={"restored": True})


def _is_ours(db: Database, cursor: wire.Cursor) -> bool:
    return not cursor.revision or bool(
        db.table("history").count_where("revision = ? and tag = ?", [cursor.revision, cursor.tag])
    )


def _fill(db: Database, changes: wire.Changes, model: str) -> None:
    cursor, key, photos = changes.cursor, state.get(db, "proof_key"), 0
    rows = db.execute(LATEST, [json.dumps(cursor.groups), cursor.revision]).fetchall()
    for number, tag, uid, is_erased, is_member in rows:
        cursor.revision, cursor.tag = number, tag
        if is_erased:
            changes.erased[uid] = restores.proof(key, uid)
        elif is_member:
            changes.people.append(_person(db, uid, model))
            if (photos := photos + len(changes.people[-1].photos)) >= PAGE_PHOTOS:
                break
        elif is_member is not None:
            changes.left.append(uid)
    changes.more = cursor.revision < revision(db)


def _person(db: Database, uid: str, model: str) -> wire.PersonRecord:
    """With templates only of the model that was asked for."""
    (record,) = db.query("select * from people where uid = ?", [uid])
    sql = "select model, vector from templates where face = ? and instr(model, ?) = 1"
    photos = [
        wire.PhotoRecord.model_construct(**face, templates=dict(db.execute(sql, [face["id"], f"{model}:"]).fetchall()))
        for face in db.query("select * from faces where person = ?", [record["id"]])
    ]
    return wire.PersonRecord(**record, photos=photos)
