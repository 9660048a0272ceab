"""A hub that is restored from a backup must bring no erased person back.

It signs each erasure that it tells a door of. A door keeps those proofs, and hands them back to a hub that has
forgotten; it cannot make one up, so it can erase nobody.
"""

import hmac
import logging
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from fanlight.gallery import erasure
from fanlight.store import audit, backup, damage, salvage, state, upkeep
from fanlight.store.damaged_database import DamagedDatabase
from fanlight.store.database import Store

log = logging.getLogger("fanlight")
DOOR_FIELDS = ("name", "token_hash", "bundle_key", "groups", "past_groups", "added_at")
KEEP_EXPIRY = "update people set expires = :expires where uid = :uid and expires is not :expires"
KEEP_DOOR = (
    f"insert or ignore into doors ({', '.join(DOOR_FIELDS)}) values ({', '.join(f':{name}' for name in DOOR_FIELDS)})"
    f" on conflict (name) do update set {', '.join(f'{name} = :{name}' for name in DOOR_FIELDS[1:])}"
)


def proof(key: str, uid: str) -> str:
    return hmac.digest(key.encode(), uid.encode(), "sha256")[:16].hex()


def take_proofs(db: Database, proofs: Mapping[str, str]) -> None:
    key = state.get(db, "proof_key")
    true = [uid for uid, claimed in proofs.items() if hmac.compare_digest(proof(key, uid).encode(), claimed.encode())]
    erasure.forget(db, {uid: None for uid in true if not db.table("erased").count_where("uid = ?", [uid])})


def notice(db: Database, door: str, now: float) -> None:
    state.put(db, "restored_at", now)
    audit.note(db, words := f"door {door} knows more than this hub, which must have been restored from a backup")
    log.warning(words)


class Restored(NamedTuple):
    kept_erasures: bool  # with expiry dates and revoked tokens
    kept_hits: bool
    set_aside: Path | None


def restore(path: Path, folder: Path) -> Restored:
    """A backup takes the place of the present database, whose hits, erasures, expiry dates and tokens stay."""
    with damage.replacing(folder) as (scratch, aside):
        backup.unpack(path, scratch)
        with Store(scratch) as store, closing(DamagedDatabase(folder, store.db)) as present:
            kept_hits = salvage.hits(present, store)
            with store.writing() as db:
                _keep_what_has_ended(present, db)
                # A door's outbox will use its numbers again, and the folders set aside their names.
                for name in ("acked", "bundles_out", "set_aside"):
                    state.put(db, name, None)
                if db.table("doors").count:
                    state.put(db, "restored_at", store.clock.now())
                audit.note(db, "restored from a backup")
            upkeep.scrub_if_due(store)
    return Restored(not present.harmed & {"erased", "people", "doors"}, kept_hits, aside)


def _keep_what_has_ended(present: DamagedDatabase, db: Database) -> None:
    db.conn.executemany(KEEP_EXPIRY, (each for each in present.rows("people", "uid", "expires") if each["expires"]))
    erasure.forget(db, {each["uid"]: each["proof"] for each in present.rows("erased")})
    db.conn.executemany(KEEP_DOOR, present.rows("doors", *DOOR_FIELDS))
    db.execute("delete from sessions where expires is not null")
