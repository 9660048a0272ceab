"""The enrolled photos. Only the aligned face of each is kept, from which any model can make its templates."""

import time
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field

from fanlight.store.connection import as_row
from fanlight.store.database import Store
from fanlight.store.people import new_uid


@dataclass(frozen=True)
class StoredFace:
    """One enrolled photo."""

    person: str  # their id
    digest: str  # SHA-256 of the photo's file, or the id of the hit that it came from
    quality: float
    crop: bytes = field(repr=False)  # a JPEG
    added_at: float = field(default_factory=time.time)
    uid: str = field(default_factory=new_uid)
    from_hub: bool = False
    id: int = 0  # its number on this machine, once it is stored


def add(store: Store, face: StoredFace) -> int | None:
    """Store a photo. Returns its number, or None if the person already has it."""
    # The checksum is for when the crop is read out of a damaged file.
    row = as_row(face) | {"checksum": zlib.crc32(face.crop)}
    del row["id"]
    return store.db.insert_numbered("faces", row)


def of(store: Store, people: Collection[str]) -> list[StoredFace]:
    """The photos of the people with these ids, oldest first."""
    return store.db.records(StoredFace, "select * from faces where person in ? order by id", [list(people)])


def with_uids(store: Store, uids: Collection[str]) -> list[StoredFace]:
    """The photos that have these uids, or that were taken from hits that have them."""
    sql = "select * from faces where uid in :uids union select * from faces where digest in :uids"
    return store.db.records(StoredFace, sql, {"uids": list(uids)})


def has(store: Store, person: str, digest: str) -> bool:
    return bool(store.db.count("faces", "person = ? and digest = ?", [person, digest]))


def crop(store: Store, uid: str, number: int | None = None) -> bytes | None:
    """One photo of the person with this uid: that of this number, or their first."""
    sql = "select crop from faces join people on people.id = person where people.uid = ? and faces.id between ? and ?"
    return store.db.value(f"{sql} order by faces.id limit 1", [uid, number or 0, number or 2**62])


def hand_to_hub(store: Store, person: str, digest: str, uid: str) -> bool:
    """Take a photo that is already here for the hub's with this uid. Returns whether there is one."""
    sql = "update faces set uid = ?, from_hub = true where person = ? and digest = ?"
    return bool(store.db.execute(sql, [uid, person, digest]))


def delete(store: Store, numbers: Collection[int]) -> None:
    """Delete photos, with their templates. `gallery.erasure` also mends the clusters."""
    store.db.execute("delete from faces where id in ?", [list(numbers)])
