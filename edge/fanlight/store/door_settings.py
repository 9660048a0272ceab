"""The settings that a hub has set for its doors."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from fanlight.store.connection import as_row, stored_as_json
from fanlight.store.database import Store

ALL_DOORS = ""


@dataclass(frozen=True)
class DoorSetting:
    """One value, for one door or for all."""

    door: str
    name: str
    value: Any = field(metadata=stored_as_json(lambda value: value))


def of(store: Store, doors: Collection[str] | None = None) -> defaultdict[str, dict[str, Any]]:
    """The settings of these doors, or of all, by door and then by name."""
    where, values = ("true", []) if doors is None else ("door in ?", [list(doors)])
    found = defaultdict[str, dict[str, Any]](dict)
    for door, name, value in store.db.rows(f"select door, name, value from door_settings where {where}", values):
        found[door][name] = json.loads(value)
    return found


def save(store: Store, setting: DoorSetting) -> None:
    """Store settings. A value of None removes one."""
    with store.writing():
        store.db.execute("delete from door_settings where door = ? and name = ?", [setting.door, setting.name])
        if setting.value is not None:
            store.db.insert("door_settings", [as_row(setting)])


def clear(store: Store) -> None:
    store.db.execute("delete from door_settings")
