"""What a door and a hub say to each other. docs/wire-format.md describes it.

Unknown fields are ignored, so a field may be added within a version.
"""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from fanlight.core.consent_wording import is_refusal
from fanlight.core.jpeg import is_jpeg_of
from fanlight.core.labels import Direction, Expression
from fanlight.core.text import fault_in
from fanlight.harvest.align import SIDE
from fanlight.store.door_places import WatchState
from fanlight.store.people import Person

PATH = "/sync/v1"
REFUSAL_HEADER = "Fanlight-Refusal"  # with status 401, why: a key of `TokenError.WORDS`
UID = "[0-9a-f]{32}"
MAX_RECORDS, MAX_ROWS = 250, 2000
MAX_UPLOAD_BYTES, MAX_REPLY_BYTES = 16_000_000, 100_000_000


def _fit_text(text: str) -> str:
    if fault := fault_in(text):
        raise ValueError(fault)
    return text


def _aligned_face(jpeg: bytes) -> bytes:
    if not is_jpeg_of(jpeg, SIDE):
        raise ValueError("is not an aligned face")
    return jpeg


Uid = Annotated[str, Field(pattern=f"^{UID}$")]
Short = Annotated[str, Field(max_length=100)]
Line = Annotated[str, AfterValidator(lambda text: text[:300])]
Text = Annotated[str, AfterValidator(_fit_text)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Seconds = Annotated[float, Field(ge=0, lt=2**35)]
Cosine = Annotated[float, Field(ge=-1.01, le=1.01)]
Proofs = dict[Uid, Short]
PassageRow = tuple[Count, Count, Count]
ExpressionRow = tuple[Count, Expression | Literal["unsure"], Count, Count]
PlaceRow = tuple[Seconds, Text | Literal[""], Direction]
WatchRow = tuple[Seconds, Seconds, WatchState]


class Message(BaseModel):
    """The base of every message, which says how it is written as JSON."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False, defer_build=True)


class SentHit(Message):
    """A hit as a door sends it: some of the fields of `store.hits.Hit`."""

    id: Uid
    person: Uid
    time: Seconds
    score: Cosine
    sequence: Count
    clock_trusted: bool
    expression: Expression | None = None
    confirmed: bool = False
    held: bool = False
    entered: bool = True
    released: bool = False


class HitRecord(Message):
    """A hit, a held one, or a withdrawal, from a door's outbox."""

    kind: Literal["hit", "held", "withdrawn"]
    hit: SentHit
    age: Seconds
    thumbnail: Annotated[bytes, Field(max_length=40_000)] | None = None


class SentSettings(Message):
    """The settings that a door runs with, as it sends them: the fields of `store.state.RunningSettings`."""

    tag: Short
    values: Annotated[dict[Short, Line], Field(max_length=100)]
    from_hub: Annotated[list[Short], Field(max_length=100)]
    refused: Annotated[list[Line], Field(max_length=100)]


class SentReport(Message):
    """What a door says of itself."""

    version: Short
    waiting: Count
    revision: Count | None
    by_stick: bool = False
    health: Annotated[list[tuple[Short, bool, Annotated[str, Field(max_length=1000)]]], Field(max_length=40)]
    people: Count | None = None  # of the hub's
    groups: Annotated[list[Text], Field(max_length=MAX_ROWS)] | None = None  # for which it has that revision
    stopped: bool = False  # this is its agent's last call
    page: Annotated[str, Field(max_length=300)] | None = None  # the address of its own
    takes_settings: bool = False  # the first release's door does not
    settings: SentSettings | None = None


class SentCoverage(Message):
    """Where a door has been since when, and from when until when it was watching."""

    synced_to: Seconds  # every hit from before this time has been sent
    places: Annotated[list[PlaceRow], Field(max_length=MAX_ROWS)]
    watches: Annotated[list[WatchRow], Field(max_length=MAX_ROWS)]


class Upload(Message):
    """What a door sends up."""

    stamp: Uid  # the receipt repeats it, so that nothing else can pass for one
    acked: Count = 0  # the last place in the outbox that the hub has been heard to take
    through: Count = 0  # the last place that is in this upload
    letters: Annotated[list[Any], Field(max_length=MAX_RECORDS)] = []  # checked singly, so a bad one stops no other
    counts: Annotated[list[PassageRow], Field(max_length=MAX_ROWS)] = []
    passers: Annotated[list[tuple[Count, Count]], Field(max_length=MAX_ROWS)] = []  # for the quarters in `counts`
    expression_counts: Annotated[list[ExpressionRow], Field(max_length=MAX_ROWS)] = []
    series: Short = "earlier"  # of its counts; see `store.count_shares`
    erased: Annotated[Proofs, Field(max_length=MAX_ROWS)] = {}
    report: SentReport | None = None
    coverage: SentCoverage | None = None


class Receipt(Message):
    """The hub's answer to an upload."""

    stamp: Uid
    restored: bool = False  # the hub has lost some of what it took, and took none of this
    refused: dict[int, str] = {}  # by place in `letters`


class Cursor(Message):
    """A place in the hub's changes, as a door with these groups reads them."""

    revision: Count
    tag: Short
    groups: list[Text]


def revoked_cursor() -> Cursor:
    """Where a revoked door stands once it has erased. No door has no groups, so a new invitation starts it afresh."""
    return Cursor(revision=0, tag="revoked", groups=[])


class ChangesRequest(Message):
    """A door's request for the changes after its cursor."""

    stamp: Uid
    cursor: Cursor | None
    model: Short
    acked: Count = 0  # as in an upload
    report: SentReport | None = None


class PhotoRecord(Message):
    """One enrolled face."""

    uid: Uid
    digest: Short
    quality: float
    added_at: Seconds
    crop: Annotated[bytes, AfterValidator(_aligned_face)]
    templates: dict[Short, bytes] = {}  # by model, as little-endian float32


class PersonRecord(Message):
    """Someone who may be named, with all their photos."""

    uid: Uid
    id: Text
    name: Text
    consent: Text
    consented_at: Seconds
    expires: datetime.date | None
    least_score: Cosine
    photos: list[PhotoRecord]
    consent_uid: Uid | None = None

    def uids(self) -> list[str]:
        """Each uid by which the person, their consent or a photo may have been ended."""
        return [self.uid, self.consent_uid or "", *(photo.uid for photo in self.photos)]

    def as_person(self) -> Person:
        """The record that a door stores. A hub of the first release sent people whatever their consent said."""
        return Person(
            **self.model_dump(mode="json", include={"uid", "id", "name", "consent", "consented_at", "expires"}),
            consent_state="withdrawn" if not self.consent_uid and is_refusal(self.consent) else "given",
            consent_uid=self.consent_uid or "",
            min_score=self.least_score,
            from_hub=True,
        )


class Changes(Message):
    """One page of the hub's changes."""

    stamp: Uid
    made: Seconds
    clock_trusted: bool
    cursor: Cursor
    more: bool = False
    restored: bool = False  # the hub lacks the cursor's history, or hits that it took; nothing else is filled in
    afresh: bool = False  # this page begins the whole gallery: whoever does not come in it has gone
    people: list[PersonRecord] = []
    left: list[Uid] = []
    erased: Proofs = {}
    revoked: bool = False  # the door must erase all that it has from the hub
    door: Text | None = None  # its name now
    door_uid: Uid | None = None
    settings: dict[Short, JsonValue] | None = None  # all that the hub sets, by name
    takes_held: bool = False  # the first release's hub does not
    released: list[Uid] = []  # the door's held hits that have been confirmed at the hub


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)


def valid(kind: Any, values: Iterable[Any]) -> list[Any]:
    """Those of the values that are of this type."""
    kept = []
    for value in values:
        with suppress(ValidationError):
            kept.append(_adapter(kind).validate_python(value))
    return kept


def fault(error: ValidationError) -> str:
    """The first thing wrong, without its value, which may be a name."""
    first = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, first['loc'])) or 'the message'}: {first['msg']}"[:200]
