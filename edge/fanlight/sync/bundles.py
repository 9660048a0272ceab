"""Messages in a file, encrypted and authenticated with one door's key, for a USB stick.

A header names the door. Then come frames of AES-GCM, each bound to the header, its direction and its number.
The first is the label, and an empty one ends the file. So none can be changed, dropped, moved or taken from elsewhere.
"""

import hashlib
import itertools
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import ValidationError

from fanlight.core.errors import SyncError, reason
from fanlight.core.files import new_file
from fanlight.sync import wire

MAGIC = b"fanlight bundle 1\n"
HEADER = struct.Struct(f"{len(MAGIC)}s16s16s")  # then the door's mark, and a random id
FRAME = struct.Struct(">I12s")  # length and nonce
Direction = Literal["gallery", "hits"]
Content = TypeVar("Content", bound=wire.Message)


class Label(wire.Message):
    """What a bundle says of itself."""

    stamp: wire.Uid
    made: wire.Seconds
    answers: wire.Uid | None = None  # the last bundle of hits that the hub took from this door
    received: wire.Count | None = None  # the last place in the door's outbox that the hub has
    acked: wire.Count = 0  # as in an upload, but for a whole bundle of hits
    through: wire.Count = 0
    machine: wire.Short | None = None  # the hash of the secret of the one that it is from, or for
    erased: bool = False  # the door has heard that it is revoked, and has erased the hub's people


def mark(key: bytes) -> bytes:
    """Tells which door a bundle is for, without naming it."""
    return hashlib.sha256(b"mark" + key).digest()[:16]


def write(path: Path, key: bytes, direction: Direction, label: Label, messages: Iterable[wire.Message]) -> None:
    header, cipher = HEADER.pack(MAGIC, mark(key), os.urandom(16)), AESGCM(key)
    contents = (message.model_dump_json().encode() for message in itertools.chain([label], messages))
    with new_file(path) as file:
        file.write(header)
        for number, content in enumerate(itertools.chain(contents, [b""])):
            sealed = cipher.encrypt(nonce := os.urandom(12), content, header + f"{direction}{number}".encode())
            file.write(FRAME.pack(len(sealed), nonce) + sealed)


def mark_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            header = file.read(HEADER.size)
    except OSError as error:
        raise SyncError(f"Cannot read {path}: {reason(error)}") from error
    if len(header) < HEADER.size or not header.startswith(MAGIC):
        raise SyncError(f"{path} is not a bundle that this Fanlight can read")
    return HEADER.unpack(header)[1]


def _frames(path: Path, key: bytes, direction: Direction) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            header, cipher = file.read(HEADER.size), AESGCM(key)
            for number in itertools.count():
                length, nonce = FRAME.unpack(file.read(FRAME.size))
                sealed = file.read(min(length, wire.MAX_REPLY_BYTES))
                if not (content := cipher.decrypt(nonce, sealed, header + f"{direction}{number}".encode())):
                    break
                yield content
            if file.read(1):
                raise InvalidTag
    except OSError as error:
        raise SyncError(f"Cannot read {path}: {reason(error)}") from error
    except (InvalidTag, struct.error) as error:
        raise SyncError(
            f"{path} was changed or cut short, or is not the kind that this side takes: {direction}"
        ) from error


def read(
    path: Path, key: bytes, direction: Direction, kind: type[Content], newer_than: float
) -> tuple[Label, Iterator[Content]]:
    """Read a bundle. The whole file is checked before any of it is handed out."""
    if mark_of(path) != mark(key):
        raise SyncError(f"{path} was made for another door, or before this door last joined")
    for _ in _frames(path, key, direction):
        pass
    frames = _frames(path, key, direction)
    label = _parsed(Label, next(frames))
    if label.made <= newer_than:
        raise SyncError(f"{path} is no newer than what is already here; export a new bundle")
    return label, (_parsed(kind, frame) for frame in frames)


def _parsed(kind: type[Content], frame: bytes) -> Content:
    try:
        return kind.model_validate_json(frame)
    except ValidationError as error:
        raise SyncError(f"The bundle holds something that this Fanlight cannot read ({wire.fault(error)})") from error
