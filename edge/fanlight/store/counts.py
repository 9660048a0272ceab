"""Anonymous counts: of passages by quarter hour, and of expressions by hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fanlight.core.clock import HOUR, hour_of
from fanlight.core.values import Passage
from fanlight.store.database import Store

QUARTER_HOUR = 900
MIN_PASSAGES = 5  # with fewer in an hour at one door, its expressions could be matched to its hits
SETTLING_SECONDS = 60  # after an hour's end, for its last passages to be stored
_ENOUGH = (
    "(select sum(passages) from expression_counts as same"
    f" where same.hour = expression_counts.hour and same.door = expression_counts.door) >= {MIN_PASSAGES}"
)


class PassageTotal(NamedTuple):
    """One door's passages in a quarter hour, as it sends them."""

    quarter_hour: int
    named: int
    strangers: int


class ExpressionTotal(NamedTuple):
    """One door's passages with one expression in an hour, as it sends them."""

    hour: int
    expression: str
    passages: int
    flags: int


@dataclass(frozen=True)
class PassageCount:
    """The passages of a quarter hour, over all doors."""

    time: int
    named: int
    strangers: int


@dataclass(frozen=True)
class ExpressionCount:
    """The passages with one expression in an hour, over all doors."""

    time: int
    expression: str
    passages: int
    flags: int


def add(store: Store, passage: Passage, named: bool, with_expression: bool) -> None:
    """Count a passage at this door."""
    row = {"quarter_hour": int(passage.time // QUARTER_HOUR), "named": int(named), "strangers": int(not named)}
    store.db.insert(
        "counts",
        [row | {"door": "", "sent": False}],
        "(quarter_hour, door) do update"
        " set named = counts.named + :named, strangers = counts.strangers + :strangers, sent = false",
    )
    if with_expression:
        total = ExpressionTotal(hour_of(passage.time), passage.expression or "unsure", 1, int(passage.flagged))
        store.db.insert(
            "expression_counts",
            [total._asdict() | {"door": "", "sent": False}],
            "(hour, door, expression) do update"
            " set passages = expression_counts.passages + 1, flags = expression_counts.flags + :flags, sent = false",
        )


def withdraw(store: Store, hit: str, time: float, door: str) -> None:
    """Count a hit's passage as a stranger's after all. The totals stay as they are, since a door's only ever grow."""
    row = {"id": hit, "quarter_hour": int(time // QUARTER_HOUR), "door": door}
    store.db.insert("withdrawn_hits", [row], "do nothing")


def _last_finished_hour(store: Store) -> float:
    """While an hour goes on, each step up in its counts would tell what the last passer showed."""
    return store.clock.now() - HOUR - SETTLING_SECONDS


def drop_thin_hours(store: Store) -> None:
    sql = f"delete from expression_counts where not sent and hour <= ? and not {_ENOUGH}"
    store.db.execute(sql, [_last_finished_hour(store)])


def passages(store: Store, since: float, before: float) -> list[PassageCount]:
    sql = f"""
        select quarter_hour * {QUARTER_HOUR} as time,
            sum(greatest(named - coalesce(withdrawn, 0), 0)) as named,
            sum(named + strangers - greatest(named - coalesce(withdrawn, 0), 0)) as strangers
        from counts left join (
            select quarter_hour, door, count(*) as withdrawn from withdrawn_hits
            where quarter_hour >= :first and quarter_hour < :end group by quarter_hour, door
        ) as corrections using (quarter_hour, door)
        where quarter_hour >= :first and quarter_hour < :end group by quarter_hour order by quarter_hour"""
    span = {"first": -int(-since // QUARTER_HOUR), "end": -int(-before // QUARTER_HOUR)}
    return store.db.records(PassageCount, sql, span)


def expressions(store: Store, since: float, before: float) -> list[ExpressionCount]:
    """Only of hours that are over, and in which enough people passed."""
    sql = (
        "select hour as time, expression, sum(passages) as passages, sum(flags) as flags from expression_counts"
        f" where hour >= ? and hour < ? and {_ENOUGH} group by hour, expression order by hour, expression"
    )
    return store.db.records(ExpressionCount, sql, [int(since), int(min(before, _last_finished_hour(store)))])


def unsent(store: Store, limit: int = 2**62) -> tuple[list[PassageTotal], list[ExpressionTotal]]:
    """This door's totals that its hub has not had."""
    with store.reading():
        of_passages = store.db.rows("select quarter_hour, named, strangers from counts where not sent limit ?", [limit])
        of_expressions = store.db.rows(
            "select hour, expression, passages, flags from expression_counts"
            f" where not sent and hour <= ? and {_ENOUGH} limit ?",
            [_last_finished_hour(store), limit],
        )
    return [PassageTotal(*row) for row in of_passages], [ExpressionTotal(*row) for row in of_expressions]


def mark_sent(store: Store, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> None:
    """Note that the hub has these totals, unless they have grown meanwhile."""
    store.db.execute_many(
        "update counts set sent = true where (quarter_hour, door, named, strangers) = (?, '', ?, ?)", of_passages
    )
    store.db.execute_many(
        "update expression_counts set sent = true where (hour, door, expression, passages, flags) = (?, '', ?, ?, ?)",
        of_expressions,
    )


def mark_all_unsent(store: Store) -> None:
    for table in ("counts", "expression_counts"):
        store.db.execute(f"update {table} set sent = false")


def take(store: Store, door: str, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> None:
    """At a hub, store a door's totals. Hearing one twice, or late, does no harm."""
    store.db.insert(
        "counts",
        [PassageTotal(*total)._asdict() | {"door": door, "sent": True} for total in of_passages],
        "(quarter_hour, door) do update"
        " set named = greatest(counts.named, :named), strangers = greatest(counts.strangers, :strangers)",
    )
    store.db.insert(
        "expression_counts",
        [ExpressionTotal(*total)._asdict() | {"door": door, "sent": True} for total in of_expressions],
        "(hour, door, expression) do update set passages = greatest(expression_counts.passages, :passages),"
        " flags = greatest(expression_counts.flags, :flags)",
    )
