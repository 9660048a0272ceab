"""Restores a backup without bringing back anyone who has since withdrawn or been erased.

A hub signs each erasure and withdrawal that it tells a door of. A door keeps those proofs, and hands them back to a hub
that has forgotten; it cannot make one up, so it can erase nobody.
"""

import hmac
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fanlight.gallery import erasure
from fanlight.hub import door_changes
from fanlight.store import (
    accounts,
    audit,
    backup,
    consent_answers,
    damage,
    doors,
    erased,
    moving,
    people,
    state,
    upkeep,
)
from fanlight.store.consent_answers import Answer
from fanlight.store.database import Store
from fanlight.store.people import Person
from fanlight.store.salvage import Salvage, salvaging

log = logging.getLogger("fanlight")
CONSENT_FIELDS = ("consent_state", "consent", "consented_at", "consent_uid", "consent_doubtful", "delete_faces_at")


def take_proofs(store: Store, proofs: Mapping[str, str]) -> None:
    """Apply those of a door's proofs that this hub did sign."""
    if proofs:
        key = state.PROOF_KEY.get(store)
        signed = {
            uid
            for uid, proof in proofs.items()
            if hmac.compare_digest(erased.keyed_hash(key, uid).encode(), proof.encode())
        }
        erasure.recall(store, dict.fromkeys(signed - erased.among(store, signed)))


def notice(store: Store, door: str) -> None:
    """Record that a door has shown the hub to have gone back in time."""
    with store.writing():
        state.RESTORED_AT.set(store, store.clock.now())
        audit.note(store, words := f"door {door} knows more than this hub, which must have been restored from a backup")
    log.warning(words)


class Restored(NamedTuple):
    """What a restore could keep of the database that it replaced, and where that now is."""

    kept_erasures: bool  # with withdrawals, expiry dates, groups and revoked tokens
    kept_hits: bool
    set_aside: Path | None


def restore(path: Path, folder: Path, url: str | None = None) -> Restored:
    """Put a backup in the place of the present database, keeping its hits and all that it knows to have ended."""
    with moving.replacing_postgres(folder, url) if url else damage.replacing(folder) as (scratch, aside):
        backup.unpack(path, scratch)
        present = (aside or scratch / "nothing") if url else folder
        return Restored(*_take_over(present, scratch), aside)


def _take_over(present_folder: Path, restored_folder: Path) -> tuple[bool, bool]:
    with Store(restored_folder) as store, salvaging(present_folder, store) as present:
        door_changes.keep_after_restore(present, store)
        kept_hits = present.hits()
        with store.writing():
            _keep_keys(present, store)
            _keep_consent(present, store)
            present.memberships()
            erasure.recall(store, present.erasures())
            accounts.sign_everyone_out(store)
            # A door's outbox will use its numbers again, and the folders set aside their names.
            for key in (state.ACKED, state.BUNDLES_OUT, state.SET_ASIDE):
                key.clear(store)
            if doors.names(store):
                state.RESTORED_AT.set(store, store.clock.now())
            audit.note(store, "restored from a backup")
        upkeep.scrub_if_due(store)
        return not present.harmed & {"erased", "facts", "people", "memberships", "doors"}, kept_hits


def _keep_keys(present: Salvage, store: Store) -> None:
    """Keep the present signing key, since the doors hold its proofs. Ids that any key has hashed stay barred."""
    keys = [present.value(state.PROOF_KEY), state.PROOF_KEY.get(store)]
    keys += present.value(state.EARLIER_PROOF_KEYS) + state.EARLIER_PROOF_KEYS.get(store)
    first, *earlier = list(dict.fromkeys(filter(None, keys))) or [""]
    state.CERTIFICATE_AND_KEY.set(
        store, present.value(state.CERTIFICATE_AND_KEY) or state.CERTIFICATE_AND_KEY.get(store)
    )
    state.PROOF_KEY.set(store, first)
    state.EARLIER_PROOF_KEYS.set(store, earlier)


def _keep_consent(present: Salvage, store: Store) -> None:
    """Keep the later of two decisions about each person's consent, and their expiry date."""
    restored = {person.uid: person for person in people.with_ids(store, people.ids(store))}
    for now in present.records(Person, "people"):
        if held := restored.get(now.uid):
            is_later = (now.consented_at or 0) > held.consented_at and not erased.among(store, [now.consent_uid])
            consent = {name: getattr(now, name) for name in CONSENT_FIELDS} if is_later else {}
            if (kept := replace(held, expires=now.expires or held.expires, **consent)) != held:
                people.save(store, kept)
    present.tables("consent_history", "former_ids", "told_apart")
    consent_answers.remember(store, present.records(Answer, "consent_answers"))
