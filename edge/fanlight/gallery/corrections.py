"""What follows when someone says that a hit named the wrong person or the right one, or reviews a held one."""

from collections.abc import Sequence
from dataclasses import replace

from fanlight.core.errors import RecordError
from fanlight.core.images import from_jpeg, to_jpeg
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
    """Say that a hit was of someone else, or that a held one was of a photo."""
    with store.writing():
        found = _require(store, hit)
        if not found.held:  # a photo of someone is no reason to ask more of their face
            raise_min_score(store, found.person, found.score)
        withdraw(store, found, listeners)


def reject_held(store: Store, hit: str, listeners: Sequence[str]) -> None:
    """Reject a hit only if it is still held: another reviewer may have confirmed it meanwhile."""
    with store.writing():
        if not _require(store, hit).held:
            raise RecordError("That hit has been confirmed meanwhile. It can still be withdrawn on the page of hits")
        reject(store, hit, listeners)


def withdraw(store: Store, hit: Hit, listeners: Sequence[str]) -> None:
    """Delete a hit for good, and tell whoever may have heard of it."""
    audit.note(store, "held hit rejected" if hit.held else "hit withdrawn", hit.person)
    hits.queue(store, "withdrawn", [hit], listeners)
    erasure.forget(store, {hit.id: None})


def confirm(store: Store, hit: str, listeners: Sequence[str] = ()) -> None:
    """Say that a hit was of the right person, in the flesh."""
    with store.writing():
        found = _require(store, hit)
        audit.note(store, "held hit confirmed" if found.held else "hit confirmed", found.person)
        if found.held:
            release(store, found, listeners)
        else:
            hits.save(store, [confirmed := replace(found, confirmed=True)])
            hits.queue(store, "hit", [confirmed])


def release(store: Store, hit: Hit, listeners: Sequence[str]) -> Hit:
    """Make a held hit an ordinary one, with its count and its event. Its picture loses the surroundings."""
    released, face = replace(hit, held=False, released=True, confirmed=True), _face_in(hits.thumbnail(store, hit.id))
    with store.writing():
        hits.delete_thumbnail(store, hit.id)
        hits.save(store, [released], {hit.id: face} if face else {})
        consents = people.require(store, hit.person).consent_state == "given"
        hits.queue(store, "hit", [released], listeners if consents else ())
    return released


def _face_in(picture: bytes | None) -> bytes | None:
    """The left half of a held hit's picture. Any other picture is left as it is."""
    if picture and is_jpeg_of(picture, SIDE, width=2 * SIDE) and (whole := from_jpeg(picture)) is not None:
        return to_jpeg(whole[:, :SIDE], hits.THUMBNAIL_QUALITY)
    return picture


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
