"""Classes, their members and their teachers. They have nothing to do with the groups that route people to doors."""

import difflib
import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Literal

from fanlight.core.clock import iso_time
from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, name_key, tidy
from fanlight.store.connection import as_row, stored_as
from fanlight.store.database import Store

ALWAYS, NEVER = datetime(1970, 1, 2), datetime(9000, 1, 1)  # earlier and later than any lesson
Source = Literal["roster", "list", "timetable", "hand"]  # an import ends only what its own kind of file began


def to_number(moment: datetime) -> int:
    """A local time as it is stored, YYYYMMDDHHMM. So a lesson keeps its time whatever the clocks or the zone do."""
    return (((moment.year * 100 + moment.month) * 100 + moment.day) * 100 + moment.hour) * 100 + moment.minute


@lru_cache(maxsize=4096)
def from_number(number: int) -> datetime:
    return datetime(number // 10**8, *(number // 10**digits % 100 for digits in (6, 4, 2, 0)))  # type: ignore[arg-type]


LOCAL_TIME = {"read": from_number, "write": to_number}


def _digest(text: str, length: int) -> int:
    """An id that comes out the same in every copy of the data, so that a restore can merge two."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:length])


def id_of(name: str) -> int:
    return _digest(name_key(name), 6)


def member_id(class_id: int, uid: str, after: int) -> int:
    """The id of someone's next stay in a class. `after` is that of their last, or 0."""
    return _digest(f"{class_id} {uid} {after}", 8) >> 1


@dataclass(frozen=True)
class SchoolClass:
    """A set of people who have lessons together."""

    id: int = field(metadata=stored_as("class_id"))
    name: str
    code: str  # another name by which a timetable may know it
    added_at: float
    takes_everyone: bool = False  # everyone on record is a member


@dataclass(frozen=True)
class ClassSummary(SchoolClass):
    """A class with the number of its present members, and of its lessons."""

    members: int = 0
    lessons: int = 0


@dataclass(frozen=True)
class Member:
    """One person's stay in a class. They are on the register of each lesson that starts within it."""

    id: int = field(metadata=stored_as("member"))
    class_id: int
    person: str  # their uid
    since: datetime = field(metadata=LOCAL_TIME)
    until: datetime = field(metadata=LOCAL_TIME)
    source: Source

    def as_json(self) -> dict[str, str | None]:
        ends = {"since": self.since, "until": self.until}
        return {name: None if end in (ALWAYS, NEVER) else iso_time(end.timestamp()) for name, end in ends.items()}


def only(class_ids: Collection[int] | None, column: str = "class_id") -> str:
    """SQL that keeps to the classes in the value `classes`, unless they are None."""
    return "true" if class_ids is None else f"{column} in :classes"


def save(store: Store, *classes: SchoolClass) -> None:
    store.db.upsert("classes", "class_id", *map(as_row, classes))


def delete(store: Store, class_id: int) -> None:
    """Delete a class, with its lessons and marks."""
    store.db.execute("delete from classes where class_id = ?", [class_id])


def find_all(store: Store, class_ids: Collection[int] | None = None) -> list[SchoolClass]:
    sql = f"select * from classes where {only(class_ids)} order by name"
    return store.db.records(SchoolClass, sql, {"classes": list(class_ids or ())})


def listing(store: Store, now: datetime, class_ids: Collection[int] | None = None) -> list[ClassSummary]:
    sql = (
        "select classes.*, (select count(*) from lessons where lessons.class_id = classes.class_id) as lessons,"
        " (select count(*) from class_members as m where m.class_id = classes.class_id and until > :now) as members"
        f" from classes where {only(class_ids)} order by name"
    )
    return store.db.records(ClassSummary, sql, {"now": to_number(now), "classes": list(class_ids or ())})


def by_name(classes: Sequence[SchoolClass]) -> dict[str, SchoolClass]:
    """The classes, by the `name_key` of each one's name and of its code."""
    return {name_key(each.code): each for each in classes if each.code} | {
        name_key(each.name): each for each in classes
    }


def require(store: Store, name: str, among: Collection[int] | None = None) -> SchoolClass:
    """The class with this name or code, in any case."""
    if found := find_all(store, [id_of(name)] if among is None or id_of(name) in among else []):
        return found[0]
    known = by_name(find_all(store, among))
    if name_key(name) not in known:
        likely = difflib.get_close_matches(name_key(name)[:200], known, n=1)
        hint = f" (did you mean {known[likely[0]].name!r}?)" if likely else ""
        raise RecordError(f"There is no class {tidy(name)[:200]!r}{hint}")
    return known[name_key(name)]


def members_of(store: Store, class_ids: Collection[int]) -> list[Member]:
    """The past, present and future members, the earliest first."""
    return store.db.records(Member, "select * from class_members where class_id in ? order by since", [list(class_ids)])


def stays_of(store: Store, uids: Collection[str]) -> list[Member]:
    """These people's stays in any class, the earliest first."""
    return store.db.records(Member, "select * from class_members where person in ? order by since", [list(uids)])


def save_members(store: Store, members: Iterable[Member]) -> None:
    store.db.upsert("class_members", "member", *map(as_row, members))


def delete_members(store: Store, ids: Collection[int]) -> None:
    """Delete stays in classes, with their marks."""
    store.db.execute("delete from class_members where member in ?", [list(ids)])


def missing_from_everyone(store: Store) -> list[tuple[int, str]]:
    """Each class that takes everyone, with the uid of each person who has never been in it."""
    sql = (
        "select class_id, uid from classes cross join people where takes_everyone and not exists"
        " (select 1 from class_members as m where person = uid and m.class_id = classes.class_id)"
    )
    return [(class_id, uid) for class_id, uid in store.db.rows(sql)]


def teachers(store: Store, class_ids: Collection[int] | None = None) -> dict[int, list[str]]:
    """Each class's teachers, as account names and email addresses in lower case."""
    found: dict[int, list[str]] = {}
    sql = f"select class_id, teacher from class_teachers where {only(class_ids)} order by teacher"
    for class_id, teacher in store.db.rows(sql, {"classes": list(class_ids or ())}):
        found.setdefault(class_id, []).append(teacher)
    return found


def taught_by(store: Store, names: Iterable[str]) -> list[int]:
    """The classes of a teacher who goes by these account names or email addresses."""
    sql = "select distinct class_id from class_teachers where teacher in ?"
    return store.db.column(sql, [[name_key(name) for name in names]])


def set_teachers(store: Store, class_id: int, names: Iterable[str], source: Source) -> None:
    """Replace a class's teachers from the same source. A change by hand replaces them all."""
    keys = set(map(name_key, names))
    for key in keys:
        if fault := fault_in(key):
            raise RecordError(f"A teacher's name {fault}")
    with store.writing():
        sql = "delete from class_teachers where class_id = ? and teacher not in ?"
        if source == "hand":
            store.db.execute(sql, [class_id, list(keys)])
        else:
            store.db.execute(f"{sql} and source = ?", [class_id, list(keys), source])
        rows = [{"class_id": class_id, "teacher": key, "source": source} for key in keys]
        store.db.insert("class_teachers", rows, "do nothing")
