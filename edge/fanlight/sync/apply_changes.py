"""A door gathers the hub's changes page by page, then applies them all at once."""

import numpy as np
from sqlite_utils import Database

from fanlight.core.clock import HOUR
from fanlight.core.images import from_jpeg
from fanlight.gallery import erasure, people, templates
from fanlight.gallery.matchers import BARE, Matcher
from fanlight.store import audit, retention_clock, state
from fanlight.store.database import Store
from fanlight.sync import wire

BATCH = 500
SAME_PERSON = 0.3  # the cosine at which a local person is taken for the hub's of the same id
FIELDS = ("uid", "id", "name", "consent", "consented_at", "expires", "least_score")


def cursor(store: Store) -> wire.Cursor | None:
    """Where to go on from."""
    with store.reading() as db:
        place = state.get(db, "arrival", {}).get("cursor") or state.get(db, "cursor")
    return place and wire.Cursor(**place)


def take(
    store: Store, changes: wire.Changes, matcher: Matcher, fresh_at: float, slack: float = HOUR, by_stick: bool = False
) -> None:
    """One page. The gallery's age is saved only to within `slack`, so that an idle door spares its card."""
    for person in changes.people:
        for photo in person.photos:
            is_our_model = photo.templates.keys() == set(matcher.models)
            if not is_our_model or templates.decoded([*photo.templates.values()]) is None:
                vectors = matcher.templates(from_jpeg(photo.crop))
                photo.templates = dict(
                    zip(matcher.models, (each.astype("<f4").tobytes() for each in vectors), strict=True)
                )
    since = templates.last_id(store)
    with store.writing() as db:
        erasure.forget(db, changes.erased)  # at once: it must not wait for the other pages
        if changes.afresh:
            db.execute("delete from arriving")
        db.conn.executemany("delete from arriving where uid = ?", ([uid] for uid in changes.erased))
        rows = [(each.uid, each.model_dump_json()) for each in changes.people] + [(uid, None) for uid in changes.left]
        db.conn.executemany("insert or replace into arriving values (?, ?)", rows)
        afresh, place = changes.afresh or state.get(db, "arrival", {}).get("afresh", False), changes.cursor.model_dump()
        state.put(db, "arrival", {"cursor": place, "afresh": afresh} if changes.more else None)
        if changes.more:
            return
        applied = _apply(db, matcher, afresh)
        state.put(db, "by_stick", by_stick or None)
        if applied or place != state.get(db, "cursor") or abs(fresh_at - state.get(db, "gallery_fresh_at", 0)) >= slack:
            for name, value in (("cursor", place), ("gallery_fresh_at", fresh_at), ("gallery_made_at", changes.made)):
                state.put(db, name, value)
            state.put(db, "gallery_fresh_lived", retention_clock.read(db, store.clock) - (store.clock.now() - fresh_at))
    for model in matcher.models if applied else []:
        templates.settle(store, model, since)


def _apply(db: Database, matcher: Matcher, afresh: bool) -> bool:
    if not afresh and not db.table("arriving").count:
        return False
    db.execute("delete from arriving where uid in (select uid from erased)")  # a restored hub may send them again
    gone = (
        "not in (select uid from arriving where record is not null)"
        if afresh
        else "in (select uid from arriving where record is null)"
    )
    left = erasure.delete_people(
        db, [row[0] for row in db.execute(f"select uid from people where from_hub and uid {gone}")]
    )
    # Out of each other's way first, since two people may have swapped ids.
    db.execute(
        "update people set id = char(1) || uid"
        " where id != (select record ->> 'id' from arriving where arriving.uid = people.uid)"
    )
    records, count = db.execute("select record from arriving where record is not null"), 0
    while batch := records.fetchmany(BATCH):
        vectors: dict[int, list[np.ndarray]] = {}
        for (record,) in batch:
            vectors |= _put(db, wire.PersonRecord.model_validate_json(record), matcher)
        templates.add(db, matcher.models, vectors)
        count += len(batch)
    db.execute("delete from arriving")
    if count or left:
        audit.note(db, f"from the hub: {count} people added or changed, {left} removed")
    return True


def _vectors(photo: wire.PhotoRecord, matcher: Matcher) -> list[np.ndarray]:
    """Empty if the door's model has changed since the photo arrived; the gallery then makes them as it loads."""
    return [np.frombuffer(photo.templates[model], "<f4") for model in matcher.models if model in photo.templates]


def _put(db: Database, person: wire.PersonRecord, matcher: Matcher) -> dict[int, list[np.ndarray]]:
    """Returns the templates of the faces that are new."""
    if db.execute("select 1 from people where id = ? and uid != ?", [person.id, person.uid]).fetchone():
        _settle_clash(db, person, matcher)
    db.execute(
        f"insert into people ({', '.join(FIELDS)}, from_hub) values ({', '.join(f':{name}' for name in FIELDS)}, 1)"
        f" on conflict (uid) do update set from_hub = 1, {', '.join(f'{name} = :{name}' for name in FIELDS[1:])}",
        person.model_dump(mode="json", include=set(FIELDS)),
    )
    wanted, added = {photo.uid for photo in person.photos}, {}
    held = db.execute("select id, uid from faces where person = ? and from_hub", [person.id]).fetchall()
    erasure.delete_faces(db, [face for face, uid in held if uid not in wanted])
    for photo in person.photos:
        claim = "update faces set uid = ?, from_hub = 1 where person = ? and digest = ?"
        if db.execute(claim, [photo.uid, person.id, photo.digest]).rowcount:
            continue
        inserted = db.execute(
            "insert into faces (uid, person, digest, quality, added_at, crop, from_hub)"
            " select ?1, ?2, ?3, ?4, ?5, ?6, 1 where not exists (select 1 from erased where uid = ?1)",
            [photo.uid, person.id, photo.digest, photo.quality, photo.added_at, photo.crop],
        )
        if inserted.rowcount and (vectors := _vectors(photo, matcher)):
            added[inserted.lastrowid or 0] = vectors
    return added


def _settle_clash(db: Database, person: wire.PersonRecord, matcher: Matcher) -> None:
    """Someone enrolled at this door has the same id. With the same face they become the hub's; else they give way."""
    sql = "select vector from templates join faces on faces.id = face where person = ? and model = ?"
    local = [np.frombuffer(row[0], "<f4") for row in db.execute(sql, [person.id, matcher.models[BARE]])]
    sent = [vectors[BARE] for photo in person.photos if (vectors := _vectors(photo, matcher))]
    can_tell = matcher.ONE_PERSON > 0 and not db.table("people").count_where("uid = ?", [person.uid])
    if can_tell and any(mine @ theirs >= SAME_PERSON for mine in local for theirs in sent):
        db.execute("update people set uid = ?, from_hub = 1 where id = ?", [person.uid, person.id])
        audit.note(db, "taken over by the hub", person.id)
    else:
        aside = f"{person.id[: people.MAX_TEXT_LENGTH - 20]} (local {person.uid[:4]})"
        db.execute("update people set id = ? where id = ?", [aside, person.id])
        audit.note(db, "id changed, since the hub has someone else with it", aside)
