"""Marks: what the camera and the staff say of each member at each lesson. They outlive the hits behind them."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from fanlight.core.clock import iso_time
from fanlight.core.labels import Mark
from fanlight.store import classes, lessons
from fanlight.store.classes import Member, from_number, to_number
from fanlight.store.database import Store
from fanlight.store.lessons import ON_REGISTER, Lesson

_SEATS = (
    "select m.member, m.class_id, lessons.starts, uid, people.id, name, mark, marked_by, marked_at, camera, seen_at,"
    f" stayed from lessons join class_members as m on {ON_REGISTER} join people on uid = m.person"
    " left join marks on marks.member = m.member and marks.starts = lessons.starts"
)
_COLUMNS = ("mark", "marked_by", "marked_at", "camera", "seen_at", "stayed")
_OVERWRITE = ", ".join(f"{column} = excluded.{column}" for column in _COLUMNS)


@dataclass(frozen=True, slots=True)
class CameraMark:
    """What the camera made of someone's hits. One that is held for review marks nothing."""

    mark: Literal["present", "late", "held"]
    seen_at: float
    stayed: bool = False  # they came for the lesson before, and were not seen to leave


@dataclass(frozen=True, slots=True)
class StaffMark:
    """What a member of staff says. It always wins over the camera's."""

    mark: Mark
    by: str
    time: float


@dataclass(frozen=True, slots=True)
class Seat:
    """One member's line on one lesson's register."""

    member: int
    class_id: int
    start: datetime
    uid: str
    person: str
    name: str
    staff: StaffMark | None
    camera: CameraMark | None

    @property
    def lesson_key(self) -> tuple[int, datetime]:
        return self.class_id, self.start

    @property
    def mark(self) -> Mark | None:
        if self.staff:
            return self.staff.mark
        return self.camera.mark if self.camera and self.camera.mark != "held" else None

    def as_json(self) -> dict[str, str | None]:
        """All that is held of it."""
        staff, camera = self.staff, self.camera
        return {
            "start": iso_time(self.start.timestamp()),
            "mark": self.mark,
            "marked_by": staff.by if staff else None,
            "marked_at": iso_time(staff.time) if staff else None,
            "camera": camera.mark if camera else None,
            "seen_at": iso_time(camera.seen_at) if camera else None,
        }


def _seats(rows: Iterable[tuple]) -> list[Seat]:
    return [
        Seat(
            member,
            class_id,
            from_number(start),
            uid,
            person,
            name,
            None if by is None else StaffMark(mark, by, time),
            None if camera is None else CameraMark(camera, seen_at, bool(stayed)),
        )
        for member, class_id, start, uid, person, name, mark, by, time, camera, seen_at, stayed in rows
    ]


def seats(store: Store, wanted: lessons.Filter, uids: Collection[str] | None = None) -> list[Seat]:
    """The seats of everyone at these lessons, or only of some people. The earliest lesson comes first."""
    where = f"{wanted.as_sql()} and {'true' if uids is None else 'm.person in :uids'}"
    sql = f"{_SEATS} where {where} order by lessons.starts, m.class_id"
    return _seats(store.db.rows(sql, wanted.values() | {"uids": list(uids or ())}))


def save(store: Store, changes: Iterable[tuple[Seat, Seat]]) -> None:
    """Write the marks of seats, each given as this transaction read it and as it should be."""
    rows, empty, unmarked = [], [], Counter[tuple[int, datetime]]()
    for old, seat in changes:
        unmarked[seat.lesson_key] += bool(old.mark) - bool(seat.mark)
        key, staff, camera = {"member": seat.member, "starts": to_number(seat.start)}, seat.staff, seat.camera
        if staff or camera:
            by_staff = (staff.by, staff.time) if staff else (None, None)
            by_camera = (camera.mark, camera.seen_at, camera.stayed) if camera else (None, None, False)
            rows.append(key | dict(zip(_COLUMNS, (seat.mark, *by_staff, *by_camera), strict=True)))
        else:
            empty.append(key)
    with store.writing():
        store.db.insert("marks", rows, f"(member, starts) do update set {_OVERWRITE}")
        store.db.execute_many("delete from marks where member = :member and starts = :starts", empty)
        lessons.add_unmarked(store, unmarked)


def marked_lessons(store: Store, class_id: int) -> dict[datetime, bool]:
    """The start of each of a class's lessons that has marks, and whether any is by staff."""
    sql = (
        "select starts, count(marked_by) from class_members join marks using (member)"
        " where class_id = ? and mark is not null group by starts"
    )
    return {from_number(start): bool(by_staff) for start, by_staff in store.db.rows(sql, [class_id])}


def move(store: Store, old: Lesson, start: datetime) -> None:
    """Carry marks over to the time that a lesson has moved to, for those who are members then."""
    members = "select member from class_members where class_id = :class_id and since <= :new and :new < until"
    values = {"class_id": old.class_id, "old": to_number(old.start), "new": to_number(start)}
    store.db.execute(f"update marks set starts = :new where starts = :old and member in ({members})", values)


def marked_span(store: Store, member: int, before: datetime) -> tuple[datetime, datetime] | None:
    """The starts of the first and last lessons before a time at which a member has a mark."""
    sql = "select min(starts), max(starts) from marks where member = ? and starts < ? and mark is not null"
    ((first, last),) = store.db.rows(sql, [member, to_number(before)])
    return (from_number(first), from_number(last)) if first else None


def delete_outside(store: Store, members: Iterable[Member]) -> None:
    """Delete the marks of lessons at which they are no longer members, such as leave that was given in advance."""
    rows = [(member.id, to_number(member.since), to_number(member.until)) for member in members]
    store.db.execute_many("delete from marks where member = ? and (starts < ? or starts >= ?)", rows)


def delete_strays(store: Store) -> None:
    """After two databases are merged, delete any mark that is on no register."""
    seat = f"lessons join class_members as m on {ON_REGISTER} where m.member = marks.member and starts = marks.starts"
    store.db.execute(f"delete from marks where not exists (select 1 from {seat})")


def hand_over(store: Store, gone: str, kept: str) -> None:
    """Give one record's classes and marks to another of the same person, by uid. A mark by staff wins."""
    stays = classes.stays_of(store, [gone, kept])
    for class_id in {stay.class_id for stay in stays if stay.person == gone}:
        first, *others = (stay for stay in stays if stay.class_id == class_id)
        until = max(stay.until for stay in (first, *others))
        for stay in others:
            columns, changes = ", ".join(_COLUMNS), f"{_OVERWRITE} where marks.marked_by is null"
            store.db.execute(
                f"insert into marks (member, starts, {columns}) select ?, starts, {columns} from marks where member = ?"
                f" on conflict (member, starts) do update set {changes}",
                [first.id, stay.id],
            )
        classes.delete_members(store, [stay.id for stay in others])
        classes.save_members(store, [replace(first, person=kept, until=until)])
        lessons.recount(store, lessons.Filter(classes=[class_id]))
