"""Lets a door in: a token, a key for its bundles, and how to reach the hub."""

import hmac
import secrets
from collections.abc import Sequence
from dataclasses import replace

from fanlight.core.addresses import is_proxy, is_safe_url
from fanlight.core.certificates import to_pin
from fanlight.core.errors import RecordError
from fanlight.core.settings import PageSettings
from fanlight.hub import tokens
from fanlight.store import audit, doors, groups, state
from fanlight.store.accounts import digest
from fanlight.store.certificates import own_certificate
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.sync import link


def _secrets(store: Store, nonce: str) -> tuple[str, bytes]:
    """The token and the key that a nonce stands for."""
    made = hmac.digest(state.secret(store, state.PROOF_KEY).encode(), f"invitation {nonce}".encode(), "sha512")
    return made[:32].hex(), made[32:]


def made_for(store: Store, nonce: str) -> Door | None:
    """The door whose present invitation was made with this nonce."""
    return doors.with_token(store, _secrets(store, nonce)[0])


def invite(
    store: Store, name: str, group_names: Sequence[str], url: str | None, page: PageSettings, nonce: str | None = None
) -> link.Link:
    """Add a door; or give one that is known a new token and key, which ends its old ones.

    With the `nonce` of its present invitation, it gives that one again, and changes nothing.
    """
    if link.has_hub(store.folder):
        raise RecordError("This data folder is a door's; a hub needs one of its own")
    with store.writing():
        if not (url := url or state.HUB_URL.get(store)) or not is_safe_url(url):
            raise RecordError(
                "Give the hub's address as doors reach it, with https, such as https://hub.example.org:8471",
                hint="use --url",
            )
        token, key = _secrets(store, nonce or secrets.token_hex(32))
        pinned = (
            to_pin(own_certificate(store, page)[0]) if url.startswith("https") and not is_proxy(url, page) else None
        )
        if not (door := doors.with_token(store, token)):
            door = _let_in(store, name, group_names, token, key)
        return link.Link(state.secret(store, state.HUB_ID), url, door.name, token, key.hex(), pinned, door.uid or None)


def _let_in(store: Store, name: str, group_names: Sequence[str], token: str, key: bytes) -> Door:
    now = store.clock.now()
    if doors.find(store, name):
        if group_names:
            doors.set_groups(store, name, group_names)
        door = tokens.end(store, name)
    else:
        door = Door(doors.free_name(store, name), None, key, list(groups.or_everyone(group_names)), now)
    # Nothing that the last machine said of itself holds for the next.
    door = replace(door, machine=None, report=None, failing_since=None, exported_at=None, bundle_made_at=0)
    doors.save(store, door := replace(door, token_hash=digest(token), bundle_key=key, invited_at=now, removed=False))
    audit.note(store, f"door {door.name} invited")
    return door
