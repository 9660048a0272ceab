"""The hits that registers go by: of people who came through a door, and did not just pass it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from fanlight.store.classes import from_number, to_number
from fanlight.store.database import Store


@dataclass(frozen=True, slots=True)
class DoorCrossing:
    """Someone going through a door."""

    uid: str
    person: str
    name: str
    time: float
    door: str
    held: bool
    counts: bool = True  # false for a hit whose person only passed by, or whose time is unsure


@dataclass(frozen=True, slots=True)
class Vouched:
    """Someone who was at a lesson on the word of staff alone."""

    person: str
    name: str
    time: float
    place: str


def of_people(store: Store, uids: Collection[str], since: float, before: float) -> list[DoorCrossing]:
    """These people's crossings, the earliest first."""
    sql = (
        "select uid, person, name, time, door, held, entered and doubted is null from people"
        " cross join hits where people.id = person and uid in ? and time >= ? and time < ? order by time"
    )
    return [DoorCrossing(*row) for row in store.db.rows(sql, [list(uids), since, before])]


def latest(store: Store, since: float) -> list[DoorCrossing]:
    """Each person's last crossing since a time, leaving out those that are held for review."""
    numbered = (
        "select person, time, door, row_number() over (partition by person order by time desc, sequence desc) as number"
        " from hits where time >= ? and entered and not held"
    )
    sql = f"select uid, person, name, time, door, false from ({numbered}) as seen join people on id = person"
    sql += " where number = 1"
    return [DoorCrossing(*row) for row in store.db.rows(sql, [since])]


def vouched_for(store: Store, since: datetime, before: datetime) -> list[Vouched]:
    """Those whom staff marked present or late at these lessons, and no door did. The earliest lesson comes first."""
    sql = (
        "select people.id, name, marks.starts, places from marks join class_members as m using (member)"
        " join lessons on lessons.class_id = m.class_id and lessons.starts = marks.starts join people on uid = person"
        " where marked_by is not null and marks.starts >= ? and marks.starts < ?"
        " and mark in ('present', 'late') and (camera is null or camera = 'held') order by marks.starts"
    )
    rows = store.db.rows(sql, [to_number(since), to_number(before)])
    return [Vouched(person, name, from_number(start).timestamp(), places) for person, name, start, places in rows]
