"""The doors that a hub knows, their tokens and their groups."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from fanlight.core.addresses import is_safe_url
from fanlight.core.certificates import certificate_and_key, to_pin
from fanlight.core.errors import RecordError
from fanlight.core.settings import PageSettings
from fanlight.gallery.people import fault_in, groups_or_everyone, tidy
from fanlight.store import audit, state
from fanlight.store.accounts import digest
from fanlight.store.database import Store
from fanlight.sync import link, wire

CONTACT_SECONDS = 30  # the least time between two writes of a door's last contact


@dataclass(frozen=True)
class Door:
    name: str
    token_hash: str | None
    bundle_key: bytes = field(repr=False)
    groups: list[str]
    past_groups: list[str]
    added_at: float
    last_contact: float | None
    report: dict[str, Any] | None
    received: int
    bundle_stamp: str | None
    bundle_made_at: float
    alerted: bool


def where(db: Database, test: str = "true", values: Iterable[object] = ()) -> list[Door]:
    return [
        Door(**row | {name: json.loads(row[name] or "null") for name in ("groups", "past_groups", "report")})
        for row in db.query(f"select * from doors where {test} order by name", list(values))
    ]


def require(db: Database, name: str) -> Door:
    for door in [] if fault_in(name := tidy(name)) else where(db, "name = ?", [name]):
        return door
    raise RecordError(f"There is no door {name!r}; `fanlight hub doors list` shows them")


def with_token(store: Store, token: str) -> Door | None:
    with store.reading() as db:
        return next(iter(where(db, "token_hash = ?", [digest(token)])), None)


def invite(store: Store, name: str, groups: Iterable[str], url: str | None, page: PageSettings) -> link.Link:
    """Add a door; or give one that is known a new token and key, which ends its old ones."""
    if fault := fault_in(name := tidy(name)):
        raise RecordError(f"A door's name {fault}")
    if (store.folder / link.FILE).exists():
        raise RecordError("This data folder is a door's; a hub needs one of its own")
    token, key = secrets.token_urlsafe(32), secrets.token_bytes(32)
    with store.writing() as db:
        if not (url := url or state.get(db, "hub_url")) or not is_safe_url(url):
            raise RecordError("Give the hub's address as doors reach it, such as --url https://hub.example.org:8471")
        pinned = to_pin(certificate_and_key(store.folder, page)[0]) if url.startswith("https") else None
        db.execute(
            "insert into doors (name, token_hash, bundle_key, groups, past_groups, added_at)"
            " values (?1, ?2, ?3, ?4, '[]', ?5)"
            " on conflict (name) do update set token_hash = ?2, bundle_key = ?3, bundle_made_at = 0",
            [name, digest(token), key, json.dumps(groups_or_everyone(groups)), store.clock.now()],
        )
        if groups:
            set_groups(db, name, groups)
        audit.note(db, f"door {name} invited")
        state.secret(db, "proof_key")  # before any backup that a door could outlive
        return link.Link(state.secret(db, "hub_id"), url, name, token, key.hex(), pinned)


def set_groups(db: Database, name: str, groups: Iterable[str]) -> None:
    door, wanted = require(db, name), list(groups_or_everyone(groups))
    if wanted != door.groups:
        past = sorted({*door.groups, *door.past_groups})
        db.table("doors").update(door.name, {"groups": json.dumps(wanted), "past_groups": json.dumps(past)})
        audit.note(db, f"groups of door {door.name} changed")


def revoke(store: Store, name: str) -> None:
    with store.writing() as db:
        db.table("doors").update(name := require(db, name).name, {"token_hash": None})
        audit.note(db, f"door {name} revoked")


def heard_from(store: Store, door: Door, report: wire.Report | None, seconds: float = CONTACT_SECONDS) -> None:
    """Written at once only if it is news, since hundreds of doors call every few seconds."""
    said, now = report.model_dump(mode="json") if report else door.report, store.clock.now()
    if door.last_contact is None or abs(now - door.last_contact) >= seconds or _gist(said) != _gist(door.report):
        with store.writing() as db:
            db.execute(
                "update doors set last_contact = ?, report = ? where name = ?", [now, json.dumps(said), door.name]
            )


def _gist(report: dict[str, Any] | None) -> object:
    return report and (
        report["version"],
        report["revision"],
        report["waiting"],
        report["by_stick"],
        [line[:2] for line in report["health"]],
    )
