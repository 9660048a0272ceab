"""A hub that is restored from a backup must bring no erased person back.

It signs each erasure that it tells a door of. A door keeps those proofs, and hands them back to a hub that has
forgotten; it cannot make one up, so it can erase nobody.
"""

import hmac
import logging
from collections.abc import Mapping
from pathlib import Path

from sqlite_utils import Database

from fanlight.gallery import erasure
from fanlight.store import audit, backup, facts, upkeep

log = logging.getLogger("fanlight")
DOOR_FIELDS = "name, token_hash, bundle_key, groups, past_groups, added_at"


def proof(key: str, uid: str) -> str:
    return hmac.digest(key.encode(), uid.encode(), "sha256")[:16].hex()


def take_proofs(db: Database, proofs: Mapping[str, str]) -> None:
    key = facts.get(db, "proof_key")
    true = [uid for uid, claimed in proofs.items() if hmac.compare_digest(proof(key, uid).encode(), claimed.encode())]
    erasure.forget(db, {uid: None for uid in true if not db.table("erased").count_where("uid = ?", [uid])})


def notice(db: Database, door: str, now: float) -> None:
    facts.put(db, "restored_at", now)
    audit.note(db, words := f"door {door} knows more than this hub, which must have been restored from a backup")
    log.warning(words)


def restore(path: Path, folder: Path) -> bool:
    """Returns whether erasures, expiry and tokens could be kept from the present database."""
    with backup.restoring(path, folder) as store:
        erased = backup.present_rows(folder, "select uid, proof from erased")
        present = backup.present_rows(folder, f"select {DOOR_FIELDS} from doors") or []
        ends = backup.present_rows(folder, "select expires, uid from people where expires is not null") or []
        with store.writing() as db:
            db.conn.executemany("update people set expires = ?1 where uid = ?2 and expires is not ?1", ends)
            erasure.forget(db, dict(erased or []))
            db.conn.executemany(
                f"insert into doors ({DOOR_FIELDS}) values (?1, ?2, ?3, ?4, ?5, ?6) on conflict (name) do update"
                " set token_hash = ?2, bundle_key = ?3, groups = ?4, past_groups = ?5",
                present,
            )
            db.execute("delete from sessions where expires is not null")
            for name in ("acked", "bundles_out"):  # a door's outbox will use its numbers again
                facts.put(db, name, None)
            if db.table("doors").count:
                facts.put(db, "restored_at", store.clock.now())
            audit.note(db, "restored from a backup")
        upkeep.scrub_if_due(store)
    return erased is not None
