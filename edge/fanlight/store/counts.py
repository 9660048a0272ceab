"""Anonymous counts: of passages by quarter hour, and of expressions by hour."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fanlight.core.clock import HOUR, hour_of
from fanlight.core.values import Passage
from fanlight.store.database import Store

QUARTER_HOUR = 900
MIN_PASSAGES = 5  # with fewer in an hour at one door, its expressions could be matched to its hits
SETTLING_SECONDS = 60  # after an hour's end, for its last passages to be stored
_IN_SPAN = "quarter_hour >= :first and quarter_hour < :end"
# Each passage that has gained or lost its name since it was counted.
_CORRECTIONS = (
    f"select quarter_hour, door, entered, 1 as gain from released_hits where {_IN_SPAN}"
    f" union all select quarter_hour, door, entered, -1 from withdrawn_hits where {_IN_SPAN}"
)
_ENOUGH = (
    "(select sum(passages) from expression_counts as same"
    f" where same.hour = expression_counts.hour and same.door = expression_counts.door) >= {MIN_PASSAGES}"
)


class PassageTotal(NamedTuple):
    """One door's passages in a quarter hour, as it sends them."""

    quarter_hour: int
    named: int
    strangers: int  # with the passages that were held
    passers: int = 0  # those of them who did not come through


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
    held: int = 0


@dataclass(frozen=True)
class ExpressionCount:
    """The passages with one expression in an hour, over all doors."""

    time: int
    expression: str
    passages: int
    flags: int


def add(store: Store, passage: Passage, named: bool, with_expression: bool) -> None:
    """Count a passage at this door."""
    quarter, passed_by = int(passage.time // QUARTER_HOUR), not named and not passage.entered
    store.db.insert(
        "counts",
        [PassageTotal(quarter, int(named), int(not named), int(passed_by))._asdict() | {"door": "", "sent": False}],
        "(quarter_hour, door) do update"
        " set named = counts.named + :named, strangers = counts.strangers + :strangers,"
        " passers = counts.passers + :passers, sent = false",
    )
    if with_expression:
        total = ExpressionTotal(hour_of(passage.time), passage.expression or "unsure", 1, int(passage.flagged))
        store.db.insert(
            "expression_counts",
            [total._asdict() | {"door": "", "sent": False}],
            "(hour, door, expression) do update"
            " set passages = expression_counts.passages + 1, flags = expression_counts.flags + :flags, sent = false",
        )


def withdraw(store: Store, hit: str, time: float, door: str, entered: bool) -> None:
    """Count a hit's passage as a stranger's after all."""
    _correct(store, "withdrawn_hits", hit, time, door, entered)


def release(store: Store, hit: str, time: float, door: str, entered: bool) -> None:
    """Count a held hit's passage as a named one after all."""
    _correct(store, "released_hits", hit, time, door, entered)


def _correct(store: Store, table: str, hit: str, time: float, door: str, entered: bool) -> None:
    """Note a correction to a count. The totals stay as they are, since a door's only ever grow."""
    row = {"id": hit, "quarter_hour": int(time // QUARTER_HOUR), "door": door, "entered": entered}
    store.db.insert(table, [row], "do nothing")


def _last_finished_hour(store: Store) -> float:
    """The last hour that may be shown. During an hour, each step up would tell what a passer showed."""
    return store.clock.now() - HOUR - SETTLING_SECONDS


def drop_thin_hours(store: Store) -> None:
    sql = f"delete from expression_counts where not sent and hour <= ? and not {_ENOUGH}"
    store.db.execute(sql, [_last_finished_hour(store)])


def _quarters(since: float, before: float) -> dict[str, int]:
    """The quarter hours that begin in this span, as the values of `_IN_SPAN`."""
    return {"first": -int(-since // QUARTER_HOUR), "end": -int(-before // QUARTER_HOUR)}


def _at(doors: list[str] | None) -> str:
    return "true" if doors is None else "door in :doors"


def passages(store: Store, since: float, before: float, doors: list[str] | None = None) -> list[PassageCount]:
    """The counts of passages, with the corrections made since.

    A passage is neither named nor a stranger's for as long as its hit is held.
    """
    sql = f"""
        select quarter_hour, sum(greatest(named + coalesce(gained, 0), 0)), sum(named + strangers)
        from counts left join (
            select quarter_hour, door, sum(gain) as gained from ({_CORRECTIONS}) as changes group by quarter_hour, door
        ) as corrections using (quarter_hour, door)
        where {_IN_SPAN} and {_at(doors)} group by quarter_hour order by quarter_hour"""
    span = _quarters(since, before)
    with store.reading():
        edges = {name: edge * QUARTER_HOUR for name, edge in span.items()} | {"doors": doors}
        times = store.db.column(
            f"select time from hits where held and time >= :first and time < :end and {_at(doors)}", edges
        )
        held = Counter(int(time // QUARTER_HOUR) for time in times)
        return [
            PassageCount(quarter * QUARTER_HOUR, named, max(total - named - held[quarter], 0), held[quarter])
            for quarter, named, total in store.db.rows(sql, span | {"doors": doors})
        ]


def strangers_in(store: Store, since: float, before: float) -> dict[str, int]:
    """By door, how many came through without a name. That includes whoever is behind a held hit."""
    sql = f"""
        select door, sum(came) from (
            select door, strangers - passers as came from counts where {_IN_SPAN}
            union all select door, -gain from ({_CORRECTIONS}) as changes where entered
        ) as parts group by door having sum(came) > 0"""
    return dict(store.db.rows(sql, _quarters(since, before)))


def expressions(store: Store, since: float, before: float, doors: list[str] | None = None) -> list[ExpressionCount]:
    """The counts of expressions, only of hours that are over and in which enough people passed."""
    sql = (
        "select hour as time, expression, sum(passages) as passages, sum(flags) as flags from expression_counts"
        f" where hour >= :since and hour < :before and {_at(doors)} and {_ENOUGH}"
        " group by hour, expression order by hour, expression"
    )
    span = {"since": int(since), "before": int(min(before, _last_finished_hour(store)))}
    return store.db.records(ExpressionCount, sql, span | {"doors": doors})


def unsent(store: Store, limit: int = 2**62) -> tuple[list[PassageTotal], list[ExpressionTotal]]:
    """This door's totals that its hub has not had."""
    with store.reading():
        of_passages = store.db.rows(
            "select quarter_hour, named, strangers, passers from counts where not sent limit ?", [limit]
        )
        of_expressions = store.db.rows(
            "select hour, expression, passages, flags from expression_counts"
            f" where not sent and hour <= ? and {_ENOUGH} limit ?",
            [_last_finished_hour(store), limit],
        )
    return [PassageTotal(*row) for row in of_passages], [ExpressionTotal(*row) for row in of_expressions]


def mark_sent(store: Store, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> None:
    """Note that the hub has these totals, unless they have grown meanwhile."""
    store.db.execute_many(
        "update counts set sent = true where (quarter_hour, door, named, strangers, passers) = (?, '', ?, ?, ?)",
        of_passages,
    )
    store.db.execute_many(
        "update expression_counts set sent = true where (hour, door, expression, passages, flags) = (?, '', ?, ?, ?)",
        of_expressions,
    )


def mark_all_unsent(store: Store) -> None:
    for table in ("counts", "expression_counts"):
        store.db.execute(f"update {table} set sent = false")


def mark_passers_unsent(store: Store) -> None:
    store.db.execute("update counts set sent = false where passers > 0")


def take(store: Store, door: str, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> None:
    """At a hub, store a door's totals. Hearing one twice, or late, does no harm."""
    store.db.insert(
        "counts",
        [PassageTotal(*total)._asdict() | {"door": door, "sent": True} for total in of_passages],
        "(quarter_hour, door) do update"
        " set named = greatest(counts.named, :named), strangers = greatest(counts.strangers, :strangers),"
        " passers = greatest(counts.passers, :passers)",
    )
    store.db.insert(
        "expression_counts",
        [ExpressionTotal(*total)._asdict() | {"door": door, "sent": True} for total in of_expressions],
        "(hour, door, expression) do update set passages = greatest(expression_counts.passages, :passages),"
        " flags = greatest(expression_counts.flags, :flags)",
    )
