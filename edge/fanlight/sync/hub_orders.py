"""What a hub tells a door about the door itself: its name, its settings, and that it is revoked."""

import json
from dataclasses import replace

from fanlight.core.errors import TokenError
from fanlight.core.files import replace_file
from fanlight.core.settings_sources import HUB_FILE, read_hub_settings
from fanlight.store import audit, state, upkeep
from fanlight.store.database import Store
from fanlight.sync import joining, link, wire


def take(store: Store, page: wire.Changes) -> None:
    """Take the name and the settings that a page of changes gives. A door that was revoked takes nothing."""
    if state.REVOKED_AT.get(store) and not page.revoked:  # the hub may have been restored, and forgotten
        raise TokenError("revoked")
    if page.settings is not None and page.settings != read_hub_settings(store.folder):
        replace_file(store.folder / HUB_FILE, json.dumps(page.settings).encode())
    held = link.read(store.folder)
    if held and page.door and (held.door, held.uid) != (page.door, page.door_uid):
        link.write(store.folder, replace(held, door=page.door, uid=page.door_uid))


def erase_for_revocation(store: Store, page: wire.Changes) -> None:
    """Erase the hub's people with their hits. What waits in the outbox has no name or picture, and stays."""
    with store.writing():
        gone = joining.erase_people(store)
        for key in (state.DOWNLOAD, state.GALLERY_FRESH_AT, state.GALLERY_FRESH_SINCE):
            key.clear(store)
        state.GALLERY_MADE_AT.set(store, max(page.made, state.GALLERY_MADE_AT.get(store)))
        state.REVOKED_AT.set(store, store.clock.now())
        audit.note(store, f"revoked by the hub: its {gone} people erased")
    upkeep.scrub_if_due(store)
    state.CURSOR.set(store, state.FeedPosition(**page.cursor.model_dump()))  # last: it tells the hub that all is gone


def has_erased(store: Store) -> bool:
    """Whether the door is revoked, and has cleared the last traces of the hub's people."""
    position = state.CURSOR.get(store)
    return bool(state.REVOKED_AT.get(store) and position and position.tag == wire.revoked_cursor().tag)
