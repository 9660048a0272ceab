"""What follows when someone says that a hit named the wrong person, or the right one."""

from collections.abc import Sequence
from dataclasses import replace

from fanlight.core.errors import RecordError
from fanlight.core.images import from_jpeg
from fanlight.core.jpeg import is_jpeg_of
from fanlight.gallery import erasure, indexing
from fanlight.gallery.matchers import BARE, Matcher
from fanlight.harvest.align import SIDE
from fanlight.harvest.quality import contrast_and_sharpness
from fanlight.store import audit, faces, hits, people, templates
from fanlight.store.database import Store
from fanlight.store.faces import StoredFace
from fanlight.store.hits import Hit

MARGIN = 0.03  # above the score of the mistake
MAX_REQUIRED_SCORE = 0.65  # or one slip of the finger on a true hit would stop the person being named at all
MAX_PHOTOS = 10
MIN_CERTAINTY, MIN_SHARPNESS = 0.5, 0.4


def _require(store: Store, hit: str) -> Hit:
    for found in hits.with_ids(store, [hit]):
        return found
    raise RecordError("That hit is no longer on record")


def raise_min_score(store: Store, person: str, score: float) -> None:
    """Ask more of a person than a mistaken score. Keeping the stranger's face would be surer, but is not allowed."""
    held, needed = people.require(store, person), min(score + MARGIN, MAX_REQUIRED_SCORE)
    if held.min_score < needed:
        people.save(store, replace(held, min_score=needed))


def reject(store: Store, hit: str, listeners: Sequence[str]) -> None:
    """Say that a hit was of someone else."""
    with store.writing():
        found = _require(store, hit)
        raise_min_score(store, found.person, found.score)
        withdraw(store, found, listeners)


def withdraw(store: Store, hit: Hit, listeners: Sequence[str]) -> None:
    """Delete a hit for good, and tell whoever may have heard of it."""
    audit.note(store, "hit withdrawn", hit.person)
    hits.queue(store, "withdrawn", [hit], listeners)
    erasure.forget(store, {hit.id: None})


def confirm(store: Store, hit: str) -> None:
    with store.writing():
        confirmed = replace(_require(store, hit), confirmed=True)
        audit.note(store, "hit confirmed", confirmed.person)
        hits.save(store, [confirmed])
        hits.queue(store, "hit", [confirmed])


def learn(store: Store, hit: str, matcher: Matcher) -> str | None:
    """Add a hit's face to the person's photos. Returns why not, if it is unfit."""
    if (jpeg := hits.thumbnail(store, hit)) is None:
        return "its picture is no longer kept"
    if not is_jpeg_of(jpeg, SIDE) or (crop := from_jpeg(jpeg)) is None:
        return "its picture is damaged"
    probe, sharpness = matcher.probe(crop), contrast_and_sharpness(crop)[1]
    if probe.variant != BARE or probe.certainty < MIN_CERTAINTY or sharpness < MIN_SHARPNESS:
        return "the face is covered or unclear, and would match strangers too easily"
    vectors, since = matcher.templates(crop), templates.last_id(store)
    with store.writing():
        person = people.require(store, _require(store, hit).person)
        if person.consent_state != "given":
            return "they no longer consent"
        if len(faces.of(store, [person.id])) >= MAX_PHOTOS:
            return f"they already have {MAX_PHOTOS} photos"
        if not (face := faces.add(store, StoredFace(person.id, hit, probe.certainty * sharpness, jpeg))):
            return "it is already among them"
        indexing.add(store, matcher.models, {face: vectors})
        audit.note(store, "photo added from a hit", person.id)
    for model in matcher.models:
        indexing.rebalance(store, model, since)
    return None
