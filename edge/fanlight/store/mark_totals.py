"""Sums over many marks, for reports. None reads every mark of a term."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from fanlight.store import lessons
from fanlight.store.classes import ALWAYS, from_number, only
from fanlight.store.database import Store
from fanlight.store.lessons import IS_MARKED, ON_REGISTER

# Their consent is in force, and there is a face to know them by.
CAN_BE_NAMED = (
    "(consent_state = 'given' and (expires is null or expires >= :today)"
    " and exists (select 1 from faces where faces.person = people.id))"
)


@dataclass(frozen=True)
class Absences:
    """How many lessons someone has had, and how many staff say that they missed."""

    uid: str
    person: str
    name: str
    lessons: int
    absent: int
    excused: int


@dataclass(frozen=True)
class Unseen:
    """Someone whom neither a camera nor staff have seen lately."""

    person: str
    name: str
    last_hit: float | None
    last_lesson: datetime | None  # at which they were present or late


def absences(store: Store, wanted: lessons.Filter) -> list[Absences]:
    """The absences of everyone who was marked absent at one of these lessons."""
    in_span, among = "starts >= :since and starts < :before", only(wanted.classes, "m.class_id")
    members = "true" if wanted.classes is None else f"member in (select member from class_members as m where {among})"
    missed = (
        "select member, count(case when mark = 'absent' then 1 end) as absent, count(*) as missed from marks"
        f" where mark in ('absent', 'excused') and {in_span}"
        f" and {members} group by member"
    )
    held = f"select class_id, count(*) as held from lessons where {wanted.as_sql()} group by class_id"
    while_a_member = f"select count(*) from lessons where {ON_REGISTER} and {in_span}"
    totals = (
        "select person, sum(absent) as absent, sum(missed) as missed,"
        f" sum(case when m.since <= :since and m.until >= :before then held else ({while_a_member}) end) as held"
        f" from class_members as m left join ({held}) as held using (class_id)"
        f" left join ({missed}) as missed using (member) where {among} group by person having sum(absent) > 0"
    )
    sql = f"select uid, id, name, held, absent, missed - absent from ({totals}) as totals join people on uid = person"
    return [Absences(*row) for row in store.db.rows(sql, wanted.values())]


def attended(store: Store, wanted: lessons.Filter, uids: Collection[str]) -> dict[tuple[str, str], int]:
    """How many of these lessons some people have each mark for, by uid and mark."""
    sql = (
        "select person, mark, count(*) from class_members join marks using (member) where person in :uids"
        f" and starts >= :since and starts < :before and {only(wanted.classes)} group by person, mark"
    )
    return {(uid, mark): count for uid, mark, count in store.db.rows(sql, wanted.values() | {"uids": list(uids)})}


def unseen(store: Store, wanted: lessons.Filter) -> list[Unseen]:
    """Those with no hit and no mark of attendance since the filter's start.

    Silence says nothing of someone whom the camera cannot name: staff must have marked them away from every lesson.
    """
    last_hit = "select time from hits where hits.person = people.id and not held order by time desc limit 1"
    members = f"select person from class_members where until >= :before and {only(wanted.classes)}"
    where = "true" if wanted.classes is None else f"uid in ({members})"
    values = wanted.values() | {"today": date.today().isoformat()}
    with store.reading():
        found = store.db.rows(f"select uid, id, name, ({last_hit}), {CAN_BE_NAMED} from people where {where}", values)
        since = wanted.since.timestamp()
        quiet = {uid: rest for uid, *rest in found if (rest[2] or 0) < since}
        last_lessons = _last_attended(store, quiet)
        away = _marked_throughout(store, wanted, [uid for uid, (*_, can_be_named) in quiet.items() if not can_be_named])
    return [
        Unseen(person, name, hit, last_lessons.get(uid))
        for uid, (person, name, hit, can_be_named) in quiet.items()
        if (can_be_named or uid in away) and last_lessons.get(uid, ALWAYS) < wanted.since
    ]


def _last_attended(store: Store, uids: Collection[str]) -> dict[str, datetime]:
    """The start of the last lesson at which each of these people was present or late."""
    last = (
        "select starts from marks where member = m.member and mark in ('present', 'late') order by starts desc limit 1"
    )
    sql = f"select person, max(({last})) from class_members as m where person in ? group by person"
    return {uid: from_number(start) for uid, start in store.db.rows(sql, [list(uids)]) if start}


def _marked_throughout(store: Store, wanted: lessons.Filter, uids: Collection[str]) -> set[str]:
    """Those of these people who had lessons in the filter's time, and have a mark for each."""
    sql = (
        f"select person from class_members as m join lessons on {ON_REGISTER}"
        " where person in :uids and starts >= :since and starts < :before"
        f" group by person having count(*) = count(case when {IS_MARKED} then 1 end)"
    )
    return set(store.db.column(sql, wanted.values() | {"uids": list(uids)}))


def groups_of_the_nameable(store: Store, uids: Collection[str]) -> dict[str, set[str]]:
    """The groups, by uid, of those of these people whom a door can name."""
    sql = (
        "select uid, memberships.name from people left join memberships on memberships.person = uid and current"
        f" where uid in :uids and {CAN_BE_NAMED}"
    )
    found: dict[str, set[str]] = {}
    for uid, group in store.db.rows(sql, {"uids": list(uids), "today": date.today().isoformat()}):
        found.setdefault(uid, set()).add(group)
    return found
