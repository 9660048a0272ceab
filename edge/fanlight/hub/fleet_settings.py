"""The settings that a hub gives its doors: its own where they bind the site, those for all doors, and a door's own."""

from collections.abc import Mapping
from typing import Any

from fanlight.attendance import places
from fanlight.core.errors import SettingsError
from fanlight.core.hub_settings import EXPRESSIONS, OF_ONE_DOOR, SETTABLE
from fanlight.core.settings import Settings
from fanlight.core.settings_sources import checked_value, overridden
from fanlight.store import audit, door_settings, doors
from fanlight.store.database import Store
from fanlight.store.door_settings import ALL_DOORS, DoorSetting
from fanlight.store.doors import Door
from fanlight.sync import wire


def merged(settings: Settings, for_all: Mapping[str, Any], for_one: Mapping[str, Any]) -> dict[str, Any]:
    """What a door is sent. Expressions that are off for the site are off at each door."""
    values = {**for_all, **for_one}
    if not settings.expressions.enabled or for_all.get(EXPRESSIONS) is False:
        values[EXPRESSIONS] = False
    return values | ({"timezone": settings.timezone} if settings.timezone else {})


def for_door(store: Store, settings: Settings, door: str) -> dict[str, Any]:
    found = door_settings.of(store, [ALL_DOORS, door])
    return merged(settings, found[ALL_DOORS], found[door])


def addressed(store: Store, settings: Settings, door: Door, page: wire.Changes) -> wire.Changes:
    """A page of changes, with the door's name and settings."""
    page.door, page.door_uid, page.settings = door.name, door.uid or None, for_door(store, settings, door.name)
    return page


def with_expressions_of(store: Store, settings: Settings, door: str = ALL_DOORS) -> Settings:
    """The hub's settings, with expressions off if they are for this door or all. A door may not have heard yet."""
    return overridden(settings, {EXPRESSIONS: for_door(store, settings, door).get(EXPRESSIONS)})


def change(store: Store, settings: Settings, door: str | None, values: Mapping[str, Any]) -> None:
    """Set these for one door, or with None for all. A value of None is unset. A wrong one changes nothing."""
    for name, value in values.items():
        if name not in SETTABLE or value is not None:
            checked_value(name, value, SETTABLE)
        if name in OF_ONE_DOOR and door is None:
            raise SettingsError(f"{name} belongs to one door; set it there")
    with store.writing():
        key = ALL_DOORS if door is None else doors.require(store, door).name
        held = door_settings.of(store, [key])[key]
        changed = {name: value for name, value in values.items() if value != held.get(name)}
        for name, value in changed.items():
            door_settings.save(store, DoorSetting(key, name, value))
        if changed.keys() & OF_ONE_DOOR:
            _place(store, settings, key, held | changed)
        if changed:
            audit.note(store, f"{', '.join(changed)} changed for {f'door {key}' if key else 'all doors'}")


def _place(store: Store, settings: Settings, door: str, values: Mapping[str, Any]) -> None:
    """Record a door's place for the registers, which go by the hub's word whatever the door has heard.

    The half that is not set stays as it is.
    """
    place, direction = values.get("place"), values.get("direction")
    now = places.Places(store, settings).of(door, store.clock.now())
    places.set_at_hub(store, door, place or (now.place if direction else ""), direction or now.direction)
