"""Renames a door, and carries what a hub knows of its doors across a restore."""

from dataclasses import replace

from fanlight.attendance.places import Places
from fanlight.core.settings import Settings, is_name
from fanlight.hub import fleet_settings
from fanlight.store import door_settings, doors, ended_tokens, lessons
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.store.ended_tokens import EndedToken
from fanlight.store.salvage import Salvage

# What the hub has had from a door goes back with the backup, so that the door sends again what is missing.
FROM_BACKUP = ("received", "bundle_stamp", "bundle_made_at")


def rename(store: Store, settings: Settings, name: str, text: str) -> Door:
    """Rename a door. One with no place is a place of its own name, and with a timetable it stays that place."""
    with store.writing():
        old, now = doors.require(store, name).name, store.clock.now()
        place = Places(store, settings).of(old, now).place
        door = doors.rename(store, old, text)
        if (
            lessons.any_on_record(store)
            and is_name(place)
            and Places(store, settings).of(door.name, now).place != place
        ):
            fleet_settings.change(store, settings, door.name, {"place": place})
    return door


def keep_after_restore(present: Salvage, store: Store) -> None:
    """Give each door its present name, token, groups and settings again. Call this before taking its hits."""
    kept, restored = list(present.records(Door, "doors")), {door.uid: door for door in doors.listing(store)}
    known = {door.uid for door in kept}
    taken = {door.name for door in restored.values() if door.uid not in known}
    moved = [door for door in kept if door.uid in restored and door.name not in (restored[door.uid].name, *taken)]
    for door in moved:  # out of each other's way first, since two may have swapped names
        doors.move(store, restored[door.uid].name, door.uid)
    for door in moved:
        doors.move(store, door.uid, door.name)
    for door in kept:
        earlier = restored.get(door.uid) or Door(door.name, None, b"", [], 0)
        doors.save(store, replace(door, **{name: getattr(earlier, name) for name in FROM_BACKUP}))
    for token in present.records(EndedToken, "ended_tokens"):
        ended_tokens.save(store, token)
    if kept and "door_settings" not in present.harmed:
        door_settings.clear(store)
    present.tables("door_settings")
