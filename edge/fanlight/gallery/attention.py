"""Finds what is wrong with the gallery: people who are taken for each other, poor photos, and people never seen."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fanlight.core import models
from fanlight.core.clock import DAY
from fanlight.core.errors import RecordError
from fanlight.core.images import from_jpeg
from fanlight.core.settings import Settings
from fanlight.gallery import indexing, lookalikes
from fanlight.gallery.matchers import BARE, MATCHERS, Matcher
from fanlight.gallery.photo_owners import bases
from fanlight.gallery.portraits import NOT_UPRIGHT, faults_of_stored
from fanlight.harvest.finder import FaceFinder
from fanlight.store import attention, people, state
from fanlight.store.attention import AlikePair, PoorPhoto
from fanlight.store.database import Store
from fanlight.store.people import ListedPerson

UNSEEN_DAYS = 14
COMPARED_AT_ONCE, INSPECTED_AT_ONCE = 256, 32  # photos
MAX_ALIKE = 4  # for each photo, so that one picture under a thousand ids does not make a million pairs


@dataclass(frozen=True)
class UnseenPerson:
    """Someone who could have been named for some time, and has not been."""

    person: str
    last_seen: float | None  # none if no hit of theirs is kept


@dataclass(frozen=True)
class Findings:
    """What needs attention among this machine's own people."""

    pairs: list[AlikePair]
    poor_photos: list[PoorPhoto]
    unseen: list[UnseenPerson]
    days: int  # for which they have not been seen
    unchecked: int  # photos that there was no time for
    people: dict[str, ListedPerson]  # by id


def findings(store: Store, settings: Settings, days: int | None = None, seconds: float = math.inf) -> Findings:
    """Find what needs attention.

    It first checks the photos that are new since last time, for about so many `seconds` at most.
    """
    kept = settings.keep_hits_days or state.KEEP_DAYS.get(store)
    if not 0 < (days := min(UNSEEN_DAYS, kept) if days is None else days) <= kept:
        raise RecordError(f"Choose 1 to {kept} days, since hits are kept no longer")
    _check(store, settings, seconds)
    with store.reading():
        pairs, poor = attention.alike_pairs(store), attention.poor_photos(store)
        unseen = [UnseenPerson(*seen) for seen in attention.last_seen_before(store, store.clock.now() - days * DAY)]
        ids = {each.person for found in (pairs, poor, unseen) for each in found} | {pair.other for pair in pairs}
        held = {person.id: person for person in people.listed(store, *ids)}
        own = {person.id for person in held.values() if person.may_be_named and not person.from_hub}
        pairs = [pair for pair in pairs if _needs_settling(pair, held)]
        poor = [photo for photo in poor if photo.person in own]
        counts = Counter(photo.person for photo in poor)
        # A poor photo beside a good one does no harm, but a turned one matches other turned ones.
        poor = [each for each in poor if counts[each.person] == held[each.person].photos or NOT_UPRIGHT in each.faults]
        unseen = [each for each in unseen if each.person in own]
        return Findings(pairs, poor, unseen, days, attention.count_unchecked(store), held)


def _needs_settling(pair: AlikePair, held: dict[str, ListedPerson]) -> bool:
    """Whether a pair of look-alikes is listed.

    One who may be named is enough: the other may be the same person, who withdrew under that id.
    """
    both = held[pair.person], held[pair.other]
    return not pair.told_apart and any(each.may_be_named for each in both) and not all(each.from_hub for each in both)


def _check(store: Store, settings: Settings, seconds: float) -> None:
    """Look at the photos that have not been looked at yet. Each needs that only once."""
    matcher, until = MATCHERS[settings.matcher](), time.monotonic() + seconds
    for steps in (_comparing(store, matcher), _inspecting(store)):
        for _ in steps:
            if time.monotonic() > until:
                break


def _inspecting(store: Store) -> Iterator[None]:
    while crops := attention.uninspected(store, INSPECTED_AT_ONCE):
        finder = FaceFinder(models.network)
        attention.note_faults(store, {face: faults_of_stored(finder, from_jpeg(crops[face])) for face in crops})
        yield


def _comparing(store: Store, matcher: Matcher) -> Iterator[None]:
    if not (new := attention.uncompared(store)):
        return
    indexing.bring_up_to_date(store, matcher)
    faces, owners, vectors = attention.all_templates(store, matcher.models[BARE])
    rows_of: dict[str, list[int]] = {}
    for row, person in enumerate(owners):
        rows_of.setdefault(person, []).append(row)
    alike, agreeing = lookalikes.alike_score(matcher, len(faces)), lookalikes.agreeing_score(matcher)
    waiting = [row for row, face in enumerate(faces) if face in new]
    for start in range(0, len(waiting), COMPARED_AT_ONCE):
        rows, found = waiting[start : start + COMPARED_AT_ONCE], []
        for row, scores in zip(rows, vectors[rows] @ vectors.T, strict=True):
            scores[rows_of[owners[row]]] = -np.inf
            others = np.flatnonzero(scores >= alike)
            others = others[np.argsort(-scores[others])[:MAX_ALIKE]].tolist()
            # 007123 and "007123 (1)" need less, since their names agree too.
            others += [at for base in bases(owners[row]) for at in rows_of.get(base, ()) if scores[at] >= agreeing]
            found += [(faces[row], faces[other], float(scores[other])) for other in others]
        attention.note_compared(store, [faces[row] for row in rows], found)
        yield
