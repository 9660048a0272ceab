"""Lets a door in: a token, a key for its bundles, and how to reach the hub."""

import secrets
from collections.abc import Sequence

from fanlight.core.addresses import is_safe_url
from fanlight.core.certificates import to_pin
from fanlight.core.errors import RecordError
from fanlight.core.settings import PageSettings
from fanlight.core.text import fault_in, tidy
from fanlight.store import audit, doors, groups, state
from fanlight.store.accounts import digest
from fanlight.store.certificates import own_certificate
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.sync import link


def invite(store: Store, name: str, group_names: Sequence[str], url: str | None, page: PageSettings) -> link.Link:
    """Add a door; or give one that is known a new token and key, which ends its old ones."""
    if fault := fault_in(name := tidy(name)):
        raise RecordError(f"A door's name {fault}")
    if link.has_hub(store.folder):
        raise RecordError("This data folder is a door's; a hub needs one of its own")
    token, key = secrets.token_urlsafe(32), secrets.token_bytes(32)
    with store.writing():
        if not (url := url or state.HUB_URL.get(store)) or not is_safe_url(url):
            raise RecordError("Give the hub's address as doors reach it, such as --url https://hub.example.org:8471")
        pinned = to_pin(own_certificate(store, page)[0]) if url.startswith("https") else None
        if doors.find(store, name):
            doors.change(store, name, token_hash=digest(token), bundle_key=key, bundle_made_at=0)
            if group_names:
                doors.set_groups(store, name, group_names)
        else:
            doors.save(store, Door(name, digest(token), key, list(groups.or_everyone(group_names)), store.clock.now()))
        audit.note(store, f"door {name} invited")
        state.secret(store, state.PROOF_KEY)  # before any backup that a door could outlive
        return link.Link(state.secret(store, state.HUB_ID), url, name, token, key.hex(), pinned)
