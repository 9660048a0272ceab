"""Enrols the photos of confirmed uploads, and deletes the uploads that were abandoned."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from fanlight.core.clock import DAY
from fanlight.core.settings import Settings
from fanlight.gallery import upload_notes
from fanlight.gallery.enrolment import BATCH, Outcome
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.uploading import ERASED, discard, in_state, intake_of
from fanlight.store import audit, uploads
from fanlight.store.database import Store
from fanlight.store.uploads import State, StoredUpload

UNCONFIRMED_SECONDS = 2 * 3600
# How long an upload may lie untouched in each state.
MAX_SECONDS: dict[State, float] = {
    "receiving": UNCONFIRMED_SECONDS,
    "waiting": UNCONFIRMED_SECONDS,
    "enrolling": DAY,
    "done": DAY,
    "stopped": DAY,
    "discarded": 60,  # the request that was deleting it has died
}


def work(store: Store, settings: Settings, stop: threading.Event, gallery: Gallery | None = None) -> None:
    """Do one round of the uploads' work.

    Of a hub's processes only one does it, and another carries on from where that one stopped.
    """
    if store.leads("uploads"):
        _expire(store)
        if upload := next((each for each in uploads.listing(store) if each.state == "enrolling"), None):
            before = audit.actor.set(upload.actor)
            try:
                _enrol(store, settings, upload, stop, gallery)
            finally:
                audit.actor.reset(before)


def _expire(store: Store) -> None:
    for upload in uploads.listing(store):
        if abs(store.clock.now() - upload.touched_at) > MAX_SECONDS[upload.state]:
            if upload.state == "enrolling":
                _end(store, upload.uid, "stopped")
            else:
                discard(store, upload.uid)


def _enrol(
    store: Store, settings: Settings, upload: StoredUpload, stop: threading.Event, gallery: Gallery | None
) -> None:
    job = Import(store, intake := intake_of(store, upload), upload.answers)
    outcomes, done = job.enrol(settings, upload.done, gallery), upload.done
    while batch := list(islice(outcomes, BATCH)):
        if not _record(store, upload.uid, done, batch, intake) or stop.is_set():
            return
        done += len(batch)
        _expire(store)
    with store.writing():
        if (held := in_state(store, upload.uid, "enrolling")) and held.roster:
            uploads.add_notes(store, upload.uid, upload_notes.of_missing(job, intake))
            uploads.save(store, replace(held, roster=None))  # so that a new start does not list them twice
    _end(store, upload.uid, "done")


def _record(store: Store, uid: str, start: int, batch: Sequence[Outcome], intake: Intake) -> bool:
    """Note an upload's progress. False if it has been discarded, or another process has taken it over."""
    with store.writing():
        if not (upload := in_state(store, uid, "enrolling")) or upload.done != start:
            return False
        erased = uploads.blank_places(store, uid, start, len(batch))
        for place, outcome in enumerate(batch):
            told = Outcome(Path(f"photo {start + place + 1}"), error=ERASED) if place in erased else outcome
            uploads.add_notes(store, uid, upload_notes.of_outcome(told, intake))
        added = upload.added + sum(outcome.added for outcome in batch)
        uploads.save(store, replace(upload, done=start + len(batch), added=added))
    return True


def _end(store: Store, uid: str, state: State) -> None:
    uploads.delete_files(store, uid)
    with store.writing():
        if upload := in_state(store, uid, "enrolling"):
            uploads.save(store, replace(upload, state=state, roster=None, answers=()))
