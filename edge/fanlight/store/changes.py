"""Changes to the gallery on their way to a door: a hub's log of them, and the pages that a door has so far.

Triggers write the log, in the transaction of each change. Those transactions take turns, also on PostgreSQL, so
revisions are committed in order and a door's cursor never passes one that is still to come.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from fanlight.store.database import Store

BATCH = 500


@dataclass(frozen=True)
class Change:
    """The last change to whatever has one uid, as it concerns a door with certain groups."""

    revision: int
    tag: str  # random: a restored hub uses revisions again, but with other tags
    uid: str
    is_erased: bool
    is_member: bool
    was_member: bool


def revision(store: Store) -> int:
    return store.db.value("select max(revision) from history") or 0


def has(store: Store, revision: int, tag: str) -> bool:
    """Whether the log holds this very change."""
    return bool(store.db.count("history", "revision = ? and tag = ?", [revision, tag]))


def after(store: Store, revision: int, groups: Collection[str], limit: int) -> list[Change]:
    member = "select 1 from memberships where person = history.uid and name in :groups"
    sql = f"""
        select revision, tag, uid, exists (select 1 from erased where erased.uid = history.uid) as is_erased,
            exists ({member} and current) as is_member,
            exists ({member}) or exists (select 1 from merged where merged.uid = history.uid) as was_member
        from history
        where revision > :revision
            and revision = (select max(revision) from history as later where later.uid = history.uid)
        order by revision limit :limit"""
    return store.db.records(Change, sql, {"revision": revision, "groups": list(groups), "limit": limit})


def stage(store: Store, records: Mapping[str, str | None]) -> None:
    """At a door, keep people's records, by uid, until all pages have come. None stands for someone who has left."""
    store.db.upsert("arriving", "uid", *({"uid": uid, "record": record} for uid, record in records.items()))


def staged_uids(store: Store, left: bool) -> list[str]:
    return store.db.column(f"select uid from arriving where record is {'null' if left else 'not null'}")


def staged_records(store: Store) -> Iterator[list[str]]:
    """The records of those who have not left, a batch at a time."""
    uids = staged_uids(store, left=False)
    for start in range(0, len(uids), BATCH):
        yield store.db.column("select record from arriving where uid in ?", [uids[start : start + BATCH]])


def unstage(store: Store, uids: Collection[str] | None = None) -> None:
    """Drop these people's records, or all."""
    if uids is None:
        store.db.execute("delete from arriving")
    else:
        store.db.execute("delete from arriving where uid in ?", [list(uids)])
