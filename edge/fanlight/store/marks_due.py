"""The people whose camera marks must be worked out again. A hit and its place here are written in one transaction."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from fanlight.store.database import Store

_IN_A_CLASS = "exists (select 1 from class_members where class_members.person = people.uid)"
_OF_HITS = "insert into marks_due (person, time) select uid, time from hits join people on people.id = hits.person"


@dataclass(frozen=True)
class MarksDue:
    """A person, and a time on the day whose marks may have changed."""

    id: int
    person: str  # their uid
    time: float
    withdrawn: bool  # their hit at that very time was wrong, and has not just expired


def add(store: Store, changes: Iterable[tuple[str, float]], withdrawn: bool = False, due: float = 0) -> None:
    """Queue each person's id and time. With `due`, it waits until then."""
    sql = (
        "insert into marks_due (person, time, withdrawn, due) select uid, :time, :withdrawn, :due from people"
        f" where id = :person and {_IN_A_CLASS}"
    )
    rows = [{"person": person, "time": time, "withdrawn": withdrawn, "due": due} for person, time in changes]
    if rows and store.db.value("select 1 from classes limit 1"):
        store.db.execute_many(sql, rows)


def add_for_people(store: Store, uids: Collection[str], since: float, before: float) -> None:
    """Queue each hit of these people in a span of time."""
    store.db.execute(f"{_OF_HITS} where uid in ? and time >= ? and time < ?", [list(uids), since, before])


def add_for_door(store: Store, door: str, since: float) -> None:
    """Queue each hit at a door since a time."""
    store.db.execute(f"{_OF_HITS} where door = ? and time >= ? and {_IN_A_CLASS}", [door, since])


def waiting(store: Store, limit: int) -> list[MarksDue]:
    sql = "select * from marks_due where due <= ? order by due, id limit ?"
    return store.db.records(MarksDue, sql, [store.clock.now(), limit])


def remove(store: Store, ids: Collection[int]) -> None:
    store.db.execute("delete from marks_due where id in ?", [list(ids)])
