"""What must never come back, in values that say nothing of anyone.

They are the random uids of erased people, photos and hits and of withdrawn consents, and keyed hashes of the ids of
those people. A hub sends them all to its doors, which hand them back if the hub is restored and has forgotten.
"""

import hmac
from collections.abc import Collection, Iterable, Mapping

from fanlight.core.text import id_key
from fanlight.store import state
from fanlight.store.database import Store

Proofs = Mapping[str, str | None]  # by uid: the hub's signature, at a door that heard of the erasure from its hub


def add(store: Store, proofs: Proofs) -> None:
    """Record uids as erased.

    With a person go the records that were merged into theirs, which an older backup holds apart.
    """
    merged = dict.fromkeys(store.db.column("select uid from merged where kept in ?", [list(proofs)]))
    rows = [{"uid": uid, "proof": proof} for uid, proof in {**merged, **proofs}.items()]
    store.db.insert("erased", rows, "(uid) do update set proof = coalesce(excluded.proof, erased.proof)")


def among(store: Store, uids: Collection[str]) -> set[str]:
    return set(store.db.column("select uid from erased where uid in ?", [list(uids)]))


def count(store: Store) -> int:
    return store.db.count("erased")


def proofs(store: Store) -> list[tuple[str, str]]:
    """The erasures that a door has had from its hub: each uid, with its signature."""
    return [(uid, proof) for uid, proof in store.db.rows("select uid, proof from erased where proof is not null")]


def keyed_hash(key: str, text: str) -> str:
    """A hash that only the holder of the key can make. It is as long as a uid."""
    return hmac.digest(key.encode(), text.encode(errors="replace"), "sha256")[:16].hex()


def _id_hash(key: str, person: str) -> str:
    """An id's keyed hash. It is the same without the id's leading zeros, or in another case."""
    # Stored hashes rest on what `id_key` gives, and cannot be made again: never change its results.
    return keyed_hash(key, "id " + id_key(person))


def id_hashes(store: Store, ids: Iterable[str]) -> dict[str, list[str]]:
    """The ids that have each hash, under any key that this data has had."""
    found: dict[str, list[str]] = {}
    keys = [state.PROOF_KEY.get(store), *state.EARLIER_PROOF_KEYS.get(store)]
    for person in ids:
        for key in filter(None, keys):
            found.setdefault(_id_hash(key, person), []).append(person)
    return found


def ended_ids(store: Store, ids: Iterable[str]) -> set[str]:
    """Those of these ids that belonged to someone who withdrew or was erased."""
    hashes = id_hashes(store, ids)
    return {person for known in among(store, hashes) for person in hashes[known]}


def note_former_id(store: Store, uid: str, person: str) -> None:
    """Remember a person's former id. Old rosters still hold it, so a withdrawal or erasure must end it too."""
    row = {"person": uid, "hash": _id_hash(state.secret(store, state.PROOF_KEY), person)}
    store.db.insert("former_ids", [row], "do nothing")


def present_ids(store: Store, ids: Iterable[str]) -> dict[str, str]:
    """The present id for each of these that someone had before a change of id or a merge."""
    owners = dict(store.db.rows("select hash, id from former_ids join people on uid = person"))
    hashes = id_hashes(store, ids) if owners else {}
    return {former: owners[known] for known in owners.keys() & hashes.keys() for former in hashes[known]}


def end_ids(store: Store, uid: str, person: str) -> None:
    """Remember that a person's id, and their former ones, may not be enrolled again in passing."""
    former = store.db.column("select hash from former_ids where person = ?", [uid])
    add(store, dict.fromkeys([_id_hash(state.secret(store, state.PROOF_KEY), person), *former]))


def mark_for_scrub(store: Store, ids: Iterable[str], digests: Iterable[str]) -> None:
    """Say what else a database that was set aside may know them by: there they can have other uids."""
    key = state.secret(store, state.PROOF_KEY)
    marks = [*(_id_hash(key, person) for person in ids), *(keyed_hash(key, digest) for digest in digests)]
    store.db.insert("unscrubbed", [{"uid": f"#{mark}"} for mark in marks])


def unscrubbed(store: Store) -> tuple[int, list[str], set[str]]:
    """What was deleted and may have left traces: the last entry's number, the uids, and the keyed hashes."""
    rows = dict(store.db.rows("select id, uid from unscrubbed where id > ?", [store.db.scrubbed_through()]))
    uids = [uid for uid in rows.values() if not uid.startswith("#")]
    return max(rows, default=0), uids, {uid[1:] for uid in rows.values() if uid.startswith("#")}
