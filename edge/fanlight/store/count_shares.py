"""Adds up the counts of a door that has had several databases, as when its card was replaced.

Each database counts from nought, under a random name, its series, and sends totals that only grow. A share is the
highest total of one series. The door's first series needs none: it is what the shares leave of the hub's total.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fanlight.store import counts
from fanlight.store.counts import ExpressionTotal, PassageTotal
from fanlight.store.database import Store

Key = tuple[int, str]  # a quarter hour and nothing, or an hour and an expression
Totals = Sequence[int]


@dataclass(frozen=True)
class Series:
    """One database of one door."""

    door: str
    name: str
    is_first: bool


def take(store: Store, series: Series, of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> None:
    """At a hub, store the totals of a series. Hearing one twice, or late, does no harm."""
    sent = _by_key([PassageTotal(*row) for row in of_passages], of_expressions)
    whole = _with_other_series(store, series, sent) if sent else {}
    counts.take(
        store,
        series.door,
        [(period, *totals) for (period, kind), totals in whole.items() if not kind],
        [(period, kind, *totals) for (period, kind), totals in whole.items() if kind],
    )


def _with_other_series(store: Store, series: Series, sent: dict[Key, Totals]) -> dict[Key, Totals]:
    periods, shares = list({period for period, _ in sent}), defaultdict[Key, dict[str, Totals]](dict)
    sql = "select period, kind, series, totals from count_shares where door = ? and period in ?"
    for period, kind, name, totals in store.db.rows(sql, [series.door, periods]):
        shares[period, kind][name] = json.loads(totals)
    if series.is_first:
        return {key: _sum(totals, *shares[key].values()) for key, totals in sent.items()}
    stored, whole, rows = _stored(store, series.door, periods), dict[Key, Totals](), []
    for key, totals in sent.items():
        before = shares[key].get(series.name, nothing := [0] * len(totals))
        growth = [max(now - then, 0) for now, then in zip(totals, before, strict=True)]
        whole[key], share = _sum(stored.get(key, nothing), growth), json.dumps(_sum(before, growth))
        rows.append({"door": series.door, "period": key[0], "kind": key[1], "series": series.name, "totals": share})
    store.db.insert("count_shares", rows, "(door, period, kind, series) do update set totals = excluded.totals")
    return whole


def _sum(*parts: Totals) -> Totals:
    return [sum(column) for column in zip(*parts, strict=True)]


def _stored(store: Store, door: str, periods: list[int]) -> dict[Key, Totals]:
    """What the hub has for a door. `door || ''` keeps each query to the index by time."""
    passages = f"select {', '.join(PassageTotal._fields)} from counts where quarter_hour in ? and door || '' = ?"
    shown = f"select {', '.join(ExpressionTotal._fields)} from expression_counts where hour in ? and door || '' = ?"
    return _by_key(store.db.rows(passages, [periods, door]), store.db.rows(shown, [periods, door]))


def _by_key(of_passages: Sequence[tuple], of_expressions: Sequence[tuple]) -> dict[Key, Totals]:
    return {(row[0], ""): row[1:] for row in of_passages} | {(row[0], row[1]): row[2:] for row in of_expressions}
