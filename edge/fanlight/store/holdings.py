"""Works out whom a door was sent, from when its groups were last sent and when people joined them and consented."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fanlight.store.database import Store
from fanlight.store.people import NO_LIMIT


@dataclass(frozen=True)
class Holding:
    """Someone whose name and face were sent to a door."""

    id: str
    name: str
    still_held: bool  # false only if the door is known to have dropped them


@dataclass(frozen=True)
class Holdings:
    """Whom a door was sent: the first of them by id, how many there are, and how many may still be held."""

    people: list[Holding]
    total: int
    still_held: int


@dataclass(frozen=True)
class Delivery:
    """What one of a door's machines was sent, and how far it said that it had applied the hub's changes."""

    since: float
    groups_sent: Mapping[str, float]
    groups: Collection[str]
    revision: int | None
    is_erased: bool


def _query(deliveries: Sequence[Delivery]) -> tuple[str, list[Any]]:
    """The SQL for who was in these deliveries. Where that cannot be known of someone, they are included.

    A `joined_at` of 0 is from the first release, which sent people whatever the words of their consent.
    """
    parts, values = [], list[Any]()
    for each in deliveries:
        changed = "person in (select uid from history where revision > ?)"
        is_due = "current and memberships.name in ? and consent_state = 'given'"
        had_consented = "exists (select 1 from consent_history where person = uid and state = 'given' and time <= ?)"
        for group, time in each.groups_sent.items():
            parts.append(
                f"select id, people.name, case when ? and (({is_due}) or {changed}) then 1 else 0 end as held"
                " from memberships join people on uid = person"
                " where memberships.name = ? and joined_at <= ? and (current or left_at is null or left_at >= ?)"
                f" and (joined_at = 0 or (consent_state = 'given' and consented_at <= ?) or {had_consented})"
            )
            values += [not each.is_erased, list(each.groups), each.revision or 0, group, time, each.since, time, time]
    whole = f"select id, name, max(held) as still_held from ({' union all '.join(parts)}) as sent group by id, name"
    return whole, values


def of(store: Store, deliveries: Sequence[Delivery], limit: int = NO_LIMIT) -> Holdings:
    """Those still on record who were in any of these deliveries."""
    if not deliveries:
        return Holdings([], 0, 0)
    sql, values = _query(deliveries)
    counted = f"select id, name, still_held, count(*) over (), sum(still_held) over () from ({sql}) as found"
    rows = store.db.rows(f"{counted} order by id limit ?", [*values, limit])
    total, still_held = rows[0][3:] if rows else (0, 0)
    return Holdings([Holding(row[0], row[1], bool(row[2])) for row in rows], total, int(still_held))


def erasures_after(store: Store, revision: int | None) -> int:
    """How many erasures and withdrawals a door at this revision has not heard of. Each person counts at least once."""
    return store.db.count("history", "revision > ? and uid in (select uid from erased)", [revision or 0])
