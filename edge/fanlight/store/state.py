"""Single values that need no table of their own, each with its type."""

import json
import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

from fanlight.core.settings import Line, Polygon
from fanlight.store.database import Store

Value = TypeVar("Value")


@dataclass(frozen=True)
class Key(Generic[Value]):
    """One value's name in the database, its default, and how its type is made from JSON."""

    name: str
    default: Value
    decode: Callable[[Any], Value] = lambda value: value

    def get(self, store: Store) -> Value:
        text = store.db.value("select value from facts where name = ?", [self.name])
        return self.default if text is None else self.decode(json.loads(text))

    def set(self, store: Store, value: Value) -> None:
        """Store it. An unchanged value writes nothing to the card."""
        if value == self.default:
            self.clear(store)
            return
        row = {"name": self.name, "value": json.dumps(value, default=asdict)}
        store.db.insert("facts", [row], "(name) do update set value = :value where facts.value != :value")

    def clear(self, store: Store) -> None:
        store.db.execute("delete from facts where name = ?", [self.name])


def secret(store: Store, key: Key[str]) -> str:
    """A random value that is made on first use, and is then the same for every process."""
    if not (value := key.get(store)):
        with store.writing():
            key.set(store, value := key.get(store) or secrets.token_hex(32))
    return value


@dataclass(frozen=True)
class ClockReading:
    """What `retention_clock` last saved. The fields have the names under which they are stored."""

    boot: str | None = None
    lived: float = 0  # the retention clock's time
    at_boot: float = 0  # its time when the machine started
    born: float | None = None  # the true time at which it stood at 0
    vouched: bool = False  # whether the time spent off before this boot has been added


@dataclass(frozen=True)
class FeedPosition:
    """How far a door has read its hub's changes."""

    revision: int
    tag: str
    groups: list[str]


@dataclass(frozen=True)
class Download:
    """Changes of which a door has some pages, but not yet all."""

    cursor: FeedPosition
    afresh: bool


@dataclass(frozen=True)
class RunningSettings:
    """The settings that a door last started with, of those that a hub can give."""

    tag: str  # of what the hub had sent
    values: dict[str, str]  # by name, as text
    from_hub: list[str]  # the names that the hub had sent
    refused: list[str]  # why any of those is not in force


# Of any data folder
KEEP_DAYS = Key[int]("keep_days", 30)
KEEP_MARKS_DAYS = Key[int]("keep_marks_days", 730)
MARKS_EXPIRED_AT = Key[tuple[float, float] | None]("marks_expired_at", None, tuple)  # by the calendar and by retention
RETENTION_CLOCK = Key("odometer", ClockReading(), lambda saved: ClockReading(**saved))
SET_ASIDE = Key[dict[str, float]]("set_aside", {})  # when each was first seen, by the retention clock
COOKIE_KEY = Key[str]("cookie_key", "")
FIRST_LINK = Key[str]("first_link", "")  # the hash of its token
PROOF_KEY = Key[str]("proof_key", "")  # signs erasures, and hashes the ids that must not come back
EARLIER_PROOF_KEYS = Key[list[str]]("earlier_proof_keys", [])  # of databases that a restore has replaced

# Of a door
ZONE = Key[Polygon | None]("zone", None, lambda corners: tuple(map(tuple, corners)))
ENTRY_LINE = Key[Line | None]("entry_line", None, lambda ends: tuple(map(tuple, ends)))
HUB_TAKES_HELD = Key[bool]("hub_takes_held", False)
LAST_HIT = Key[tuple[int, float]]("last_hit", (0, 0), lambda saved: (saved[0], saved[1]))  # its sequence and time
CURSOR = Key[FeedPosition | None]("cursor", None, lambda saved: FeedPosition(**saved))
DOWNLOAD = Key[Download | None](
    "arrival", None, lambda saved: Download(FeedPosition(**saved["cursor"]), saved["afresh"])
)
ACKED = Key[int]("acked", 0)  # the last place in the outbox that the hub has been heard to take
GALLERY_FRESH_AT = Key[float | None]("gallery_fresh_at", None)  # when the hub last vouched for the gallery
GALLERY_FRESH_SINCE = Key[float | None]("gallery_fresh_lived", None)  # the same, by the retention clock
GALLERY_MADE_AT = Key[float]("gallery_made_at", 0)  # by the hub's clock
WATCHES_SENT_TO = Key[float]("watches_sent_to", 0)  # the hub has each watch that had ended by then
BY_STICK = Key[bool]("by_stick", False)
BUNDLE_MADE_AT = Key[float]("bundle_made_at", 0)
BUNDLES_OUT = Key[list[tuple[str, int]]]("bundles_out", [])  # each one's stamp, and its last place in the outbox
PAGE_URL = Key[str | None]("page_url", None)
REVOKED_AT = Key[float | None]("revoked_at", None)
RUNNING_SETTINGS = Key[RunningSettings | None]("running_settings", None, lambda saved: RunningSettings(**saved))
COUNT_SERIES = Key[str]("count_series", "")  # see `count_shares`

# Of a hub
HUB_ID = Key[str]("hub_id", "")
HUB_URL = Key[str | None]("hub_url", None)
CERTIFICATE_AND_KEY = Key[list[str]]("certificate_and_key", [])  # as PEM, where several machines share them
RESTORED_AT = Key[float | None]("restored_at", None)
UNSENDABLE = Key[list[str]]("unsendable", [])  # the uids of people whose record is too damaged to send to a door
