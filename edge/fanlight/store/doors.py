"""The doors that a hub knows, with their tokens and groups."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache, lru_cache
from typing import Any, Self

from fanlight.core.checks import Check
from fanlight.core.errors import RecordError, TokenError
from fanlight.core.text import checked_text, fault_in, name_key, tidy
from fanlight.store import audit, groups
from fanlight.store.accounts import digest
from fanlight.store.connection import as_row, stored_as_json
from fanlight.store.database import Store
from fanlight.store.state import RunningSettings

ANY_MACHINE = ""  # the first release's doors do not say which machine they are


@dataclass(frozen=True)
class DoorReport:
    """What a door last said of itself. The first release says only the first five."""

    version: str
    waiting: int
    revision: int | None
    by_stick: bool
    health: list[Check]
    people: int | None = None  # of the hub's
    groups: list[str] | None = None  # for which it has that revision
    stopped: bool = False
    page: str | None = None  # the address of its own
    takes_settings: bool = False
    settings: RunningSettings | None = None

    @classmethod
    def of(cls, said: dict[str, Any] | None) -> Self | None:
        if not said:
            return None
        known = {each.name: said[each.name] for each in fields(cls) if each.name in said}
        known["health"] = [Check(*line) for line in said["health"]]
        known["settings"] = said.get("settings") and RunningSettings(**said["settings"])
        return cls(**known)


@lru_cache(maxsize=2048)
def _read_report(text: str) -> DoorReport | None:
    """Parse a door's report, with a cache: the Fleet page reads each every few seconds, and few have changed."""
    return DoorReport.of(json.loads(text))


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
    report: DoorReport | None = field(default=None, metadata=stored_as_json(DoorReport.of) | {"read": _read_report})
    received: int = 0  # the last place in its outbox that was taken
    bundle_stamp: str | None = None  # of its last bundle
    bundle_made_at: float = 0
    alerted: bool = False  # that it has fallen silent
    uid: str = field(default_factory=lambda: secrets.token_hex(16))  # outlives a change of name
    invited_at: float = 0
    machine: str | None = None  # the hash of the secret of the one that took the invitation, once one has
    groups_sent: dict[str, float] = field(default_factory=dict, metadata=stored_as_json(dict))  # when each last was
    exported_at: float | None = None  # when a gallery was last saved for it on a stick
    first_series: str | None = None  # see `count_shares`
    failing_since: float | None = None  # since when its reports have said that its syncs fail
    removed: bool = False


def save(store: Store, door: Door) -> None:
    store.db.upsert("doors", "name", as_row(door))


def change(store: Store, name: str, /, **fields: Any) -> Door:
    """Change some fields of a door."""
    with store.writing(exclusive=False):
        save(store, changed := replace(require(store, name, to_change=True), **fields))
    return changed


def hold(store: Store, caller: Door) -> Door:
    """A calling door as it is now: it may just have been renamed. Nothing else can change it until the commit."""
    sql = f"select * from doors where token_hash = ? {store.db.against_change}"
    if not (door := store.db.record(Door, sql, [caller.token_hash])):
        raise TokenError("replaced")
    return door


def note(store: Store, caller: Door, **fields: Any) -> Door:
    """Change some fields of a calling door, unless its token has just ended."""
    with store.writing(exclusive=False):
        save(store, changed := replace(hold(store, caller), **fields))
    return changed


def note_sent(store: Store, caller: Door) -> None:
    """Record that people of its groups are about to be sent to a door."""
    with store.writing(exclusive=False):
        door = hold(store, caller)
        save(store, replace(door, groups_sent=door.groups_sent | dict.fromkeys(caller.groups, store.clock.now())))


def listing(store: Store, revoked_too: bool = True) -> list[Door]:
    """The doors that the hub knows. A removed door is among the revoked."""
    where = "true" if revoked_too else "token_hash is not null"
    return store.db.records(Door, f"select * from doors where {where} order by name")


def names(store: Store) -> list[str]:
    return store.db.column("select name from doors order by name")


def find(store: Store, name: str, to_change: bool = False) -> Door | None:
    """The door, if there is one. With `to_change`, no other transaction can change it until this one ends."""
    sql = f"select * from doors where name = ? {store.db.against_change if to_change else ''}"
    return None if fault_in(name := tidy(name)) else store.db.record(Door, sql, [name])


def require(store: Store, name: str, to_change: bool = False) -> Door:
    if not (door := find(store, name, to_change)):
        raise RecordError(f"There is no door {tidy(name)!r}", hint="`fanlight hub doors list` shows them")
    return door


def with_uid(store: Store, uid: str) -> Door | None:
    return store.db.record(Door, "select * from doors where uid = ?", [uid])


def with_token(store: Store, token: str) -> Door | None:
    return store.db.record(Door, "select * from doors where token_hash = ?", [digest(token)])


def free_name(store: Store, text: str, but_for: str = "") -> str:
    """The text as a door's name, if no other door has it in any spelling."""
    name = checked_text(text, "A door's name")
    if taken := next((each for each in names(store) if name_key(each) == name_key(name) and each != but_for), None):
        is_removed = require(store, taken).removed
        raise RecordError(f"There is already a {'removed ' * is_removed}door {taken!r}; choose another name")
    return name


def set_groups(store: Store, name: str, names: Iterable[str]) -> Door:
    with store.writing():
        door, wanted = require(store, name), list(groups.or_everyone(names))
        if wanted != door.groups:
            door = change(store, name, groups=wanted, past_groups=sorted({*door.groups, *door.past_groups}))
            audit.note(store, f"groups of door {door.name} changed")
    return door


@cache
def _tables_by_door() -> list[str]:
    from fanlight.store.damaged_database import schema

    return [name for name, table in schema().items() if "door" in table.columns]


def move(store: Store, old: str, new: str) -> None:
    """Change a door's name in every table that has a column `door`."""
    with store.writing():
        store.db.execute("update doors set name = ? where name = ?", [new, old])
        for table in _tables_by_door():
            store.db.execute(f"update {table} set door = ? where door = ? and door != ''", [new, old])


def rename(store: Store, name: str, text: str) -> Door:
    """Give a door another name. It learns that at its next sync."""
    with store.writing():
        door = require(store, name, to_change=True)
        if (new := free_name(store, text, but_for=door.name)) != door.name:
            move(store, door.name, new)
            audit.note(store, f"door {door.name} renamed to {new}")
    return replace(door, name=new)
