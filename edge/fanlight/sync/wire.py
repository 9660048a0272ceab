"""What a door and a hub say to each other. docs/hub.md describes it.

Unknown fields are ignored, so a field may be added within a version.
"""

import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from fanlight.core.jpeg import is_jpeg_of
from fanlight.core.labels import Expression
from fanlight.gallery.people import fault_in
from fanlight.harvest.align import SIDE

PATH = "/sync/v1"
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


Uid = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Short = Annotated[str, Field(max_length=100)]
Text = Annotated[str, AfterValidator(_fit_text)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Seconds = Annotated[float, Field(ge=0, lt=2**35)]
Cosine = Annotated[float, Field(ge=-1.01, le=1.01)]
Proofs = dict[Uid, Short]


class Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False, defer_build=True)


class Hit(Message):
    id: Uid
    person: Uid
    time: Seconds
    score: Cosine
    sequence: Count
    clock_trusted: bool
    expression: Expression | None = None
    confirmed: bool = False


class HitRecord(Message):
    kind: Literal["hit", "withdrawn"]
    hit: Hit
    age: Seconds
    thumbnail: Annotated[bytes, Field(max_length=40_000)] | None = None


class Report(Message):
    version: Short
    waiting: Count
    revision: Count | None
    by_stick: bool = False
    health: Annotated[list[tuple[Short, bool, Annotated[str, Field(max_length=1000)]]], Field(max_length=40)]


class Upload(Message):
    stamp: Uid  # the receipt repeats it, so that nothing else can pass for one
    acked: Count = 0  # the last place in the outbox that the hub has been heard to take
    through: Count = 0  # the last place that is in this upload
    letters: Annotated[list[Any], Field(max_length=MAX_RECORDS)] = []  # checked singly, so a bad one stops no other
    counts: Annotated[list[tuple[Count, Count, Count]], Field(max_length=MAX_ROWS)] = []
    expression_counts: Annotated[
        list[tuple[Count, Expression | Literal["unsure"], Count, Count]], Field(max_length=MAX_ROWS)
    ] = []
    erased: Annotated[Proofs, Field(max_length=MAX_ROWS)] = {}
    report: Report | None = None


class Receipt(Message):
    stamp: Uid
    restored: bool = False  # the hub has lost some of what it took, and took none of this
    refused: dict[int, str] = {}  # by place in `letters`


class Cursor(Message):
    revision: Count
    tag: Short
    groups: list[Text]


class ChangesRequest(Message):
    stamp: Uid
    cursor: Cursor | None
    model: Short
    acked: Count = 0  # as in an upload
    report: Report | None = None


class PhotoRecord(Message):
    uid: Uid
    digest: Short
    quality: float
    added_at: Seconds
    crop: Annotated[bytes, AfterValidator(_aligned_face)]
    templates: dict[Short, bytes] = {}  # by model, as little-endian float32


class PersonRecord(Message):
    uid: Uid
    id: Text
    name: Text
    consent: Text
    consented_at: Seconds
    expires: datetime.date | None
    least_score: Cosine
    photos: list[PhotoRecord]


class Changes(Message):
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


def fault(error: ValidationError) -> str:
    """The first thing wrong, without its value, which may be a name."""
    first = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, first['loc'])) or 'the message'}: {first['msg']}"[:200]
