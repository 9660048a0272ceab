"""Takes a door's upload. Whatever is sent twice is stored once."""

import json

from pydantic import ValidationError
from sqlite_utils import Database

from fanlight.core.errors import RefusedError
from fanlight.core.settings import Settings
from fanlight.gallery import corrections
from fanlight.hub import doors, restores
from fanlight.hub.doors import Door
from fanlight.store import counts, ledger, retention_clock
from fanlight.store.database import Store
from fanlight.sync import wire

PERSON = (
    "select id, exists (select 1 from memberships where person = uid and name in (select value from json_each(?)))"
    " from people where uid = ?"
)


def take(store: Store, door: Door, upload: wire.Upload, settings: Settings) -> wire.Receipt:
    refused = {}
    with store.writing() as db:
        if upload.acked > (received := doors.require(db, door.name).received):
            restores.notice(db, door.name, store.clock.now())
            return wire.Receipt(stamp=upload.stamp, restored=True)
        restores.take_proofs(db, upload.erased)
        intake = _Intake(db, door, settings, retention_clock.read(db, store.clock))
        for index, letter in enumerate(upload.letters):
            try:
                intake.take(wire.HitRecord.model_validate(letter))
            except ValidationError as error:
                refused[index] = wire.fault(error)
            except RefusedError as error:
                refused[index] = str(error)
        counts.take(db, door.name, upload.counts, upload.expression_counts if settings.expressions.enabled else [])
        if upload.through:  # a door that has had nothing taken may have a new database, and counts from the start
            last = max(upload.through, received) if upload.acked else upload.through
            db.execute("update doors set received = ? where name = ?", [last, door.name])
    return wire.Receipt(stamp=upload.stamp, refused=refused)


class _Intake:
    def __init__(self, db: Database, door: Door, settings: Settings, lived: float) -> None:
        self._db, self._door, self._settings, self._lived = db, door.name, settings, lived
        self._groups, self._listeners = json.dumps(door.groups + door.past_groups), settings.listeners

    def take(self, letter: wire.HitRecord) -> None:
        hit, ask = letter.hit, self._db.conn.execute
        if ask("select 1 from erased where uid in (?, ?)", [hit.person, hit.id]).fetchone():
            return
        person, is_for_door = ask(PERSON, [self._groups, hit.person]).fetchone() or ("", False)
        if not is_for_door:
            raise RefusedError("the hub has no such person for this door")
        held = ask("select door from hits where id = ?", [hit.id]).fetchone()
        if held and held[0] != self._door:
            raise RefusedError("that id belongs to another door's hit")
        if letter.kind == "withdrawn":
            corrections.raise_bar(self._db, hit.person, hit.score)
            if held:
                corrections.withdraw(self._db, hit.id, self._listeners)
        elif held:  # both changes go one way only, so their order does not matter
            if hit.clock_trusted:
                ask("update hits set time = ?, doubted = null where id = ? and doubted is not null", [hit.time, hit.id])
            if hit.confirmed:
                ask("update hits set confirmed = 1 where id = ?", [hit.id])
        else:
            self._add(letter, person)

    def _add(self, letter: wire.HitRecord, person: str) -> None:
        hit, ask = letter.hit, self._db.conn.execute
        expression = hit.expression if self._settings.expressions.enabled else None
        doubted, lived = None if hit.clock_trusted else "", self._lived - letter.age
        ask(
            ledger.INSERT,
            [hit.id, person, hit.time, hit.score, lived, hit.sequence, doubted, expression, self._door, hit.confirmed],
        )
        if letter.thumbnail:
            ask("insert into thumbnails values (?, ?)", [hit.id, letter.thumbnail])
        if self._listeners:
            ledger.post(self._db, "hit", "hits.id = ?", [hit.id], self._listeners)
