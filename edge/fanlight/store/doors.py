"""The doors that a hub knows, with their tokens and groups."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fanlight.core.checks import Check
from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, tidy
from fanlight.store import audit, groups
from fanlight.store.accounts import digest
from fanlight.store.connection import as_row, stored_as_json
from fanlight.store.database import Store


@dataclass(frozen=True)
class DoorReport:
    """What a door last said of itself."""

    version: str
    waiting: int
    revision: int | None
    by_stick: bool
    health: list[Check]

    @classmethod
    def of(cls, said: dict[str, Any] | None) -> Self | None:
        return replace(cls(**said), health=[Check(*line) for line in said["health"]]) if said else None


@dataclass(frozen=True)
class Door:
    """A door, as its hub knows it."""

    name: str
    token_hash: str | None  # none once it is revoked
    bundle_key: bytes = field(repr=False)
    groups: list[str] = field(metadata=stored_as_json(list))
    added_at: float
    past_groups: list[str] = field(default_factory=list, metadata=stored_as_json(list))
    last_contact: float | None = None
    report: DoorReport | None = field(default=None, metadata=stored_as_json(DoorReport.of))
    received: int = 0  # the last place in its outbox that was taken
    bundle_stamp: str | None = None  # of its last bundle
    bundle_made_at: float = 0
    alerted: bool = False  # that it has fallen silent


def save(store: Store, door: Door) -> None:
    store.db.upsert("doors", "name", as_row(door))


def change(store: Store, name: str, **fields: Any) -> Door:
    """Change some fields of a door."""
    with store.writing(exclusive=False):
        save(store, changed := replace(require(store, name, to_change=True), **fields))
    return changed


def listing(store: Store, revoked_too: bool = True) -> list[Door]:
    where = "true" if revoked_too else "token_hash is not null"
    return store.db.records(Door, f"select * from doors where {where} order by name")


def names(store: Store) -> list[str]:
    return store.db.column("select name from doors order by name")


def find(store: Store, name: str, to_change: bool = False) -> Door | None:
    """With `to_change`, no other transaction can change the door until this one ends."""
    sql = f"select * from doors where name = ? {store.db.against_change if to_change else ''}"
    return None if fault_in(name := tidy(name)) else store.db.record(Door, sql, [name])


def require(store: Store, name: str, to_change: bool = False) -> Door:
    if not (door := find(store, name, to_change)):
        raise RecordError(f"There is no door {tidy(name)!r}; `fanlight hub doors list` shows them")
    return door


def with_token(store: Store, token: str) -> Door | None:
    return store.db.record(Door, "select * from doors where token_hash = ?", [digest(token)])


def set_groups(store: Store, name: str, names: Iterable[str]) -> Door:
    with store.writing():
        door, wanted = require(store, name), list(groups.or_everyone(names))
        if wanted != door.groups:
            door = change(store, name, groups=wanted, past_groups=sorted({*door.groups, *door.past_groups}))
            audit.note(store, f"groups of door {door.name} changed")
    return door


def revoke(store: Store, name: str) -> None:
    with store.writing():
        audit.note(store, f"door {change(store, name, token_hash=None).name} revoked")
