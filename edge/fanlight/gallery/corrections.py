"""What follows when someone says that a hit named the wrong person, or the right one."""

from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from fanlight.core.errors import RecordError
from fanlight.core.images import from_jpeg
from fanlight.core.jpeg import is_jpeg_of
from fanlight.gallery import erasure, people, templates
from fanlight.gallery.matchers import BARE, Matcher
from fanlight.harvest.align import SIDE
from fanlight.harvest.quality import contrast_and_sharpness
from fanlight.store import audit, hits, ledger
from fanlight.store.database import Store

MARGIN = 0.03  # above the score of the mistake
MAX_REQUIRED_SCORE = 0.65  # or one slip of the finger on a true hit would stop the person being named at all
MAX_PHOTOS = 10
MIN_CERTAINTY, MIN_SHARPNESS = 0.5, 0.4


def _require(db: Database, hit: str) -> dict[str, Any]:
    for found in db.table("hits").rows_where("id = ?", [hit]):
        return found
    raise RecordError("That hit is no longer on record")


def raise_bar(db: Database, uid: str, score: float) -> None:
    """Keeping the stranger's face would be surer, but a stranger is only ever a count."""
    least = min(score + MARGIN, MAX_REQUIRED_SCORE)
    db.execute("update people set least_score = ?1 where uid = ?2 and least_score < ?1", [least, uid])


def reject(store: Store, hit: str, listeners: Sequence[str]) -> None:
    with store.writing() as db:
        found = _require(db, hit)
        raise_bar(db, db.table("people").get(found["person"])["uid"], found["score"])
        withdraw(db, hit, listeners)


def withdraw(db: Database, hit: str, listeners: Sequence[str]) -> None:
    audit.note(db, "hit withdrawn", _require(db, hit)["person"])
    db.execute("delete from outbox where hit = ?", [hit])
    ledger.post(db, "withdrawn", "hits.id = ?", [hit], listeners)
    erasure.forget(db, {hit: None})


def confirm(store: Store, hit: str) -> None:
    with store.writing() as db:
        audit.note(db, "hit confirmed", _require(db, hit)["person"])
        ledger.confirm(db, hit)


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
    with store.writing() as db:
        person = _require(db, hit)["person"]
        if db.table("faces").count_where("person = ?", [person]) >= MAX_PHOTOS:
            return f"they already have {MAX_PHOTOS} photos"
        if not (face := people.add_face(db, person, hit, probe.certainty * sharpness, jpeg)):
            return "it is already among them"
        templates.add(db, matcher.models, {face: vectors})
        audit.note(db, "photo added from a hit", person)
    for model in matcher.models:
        templates.settle(store, model, since)
    return None
