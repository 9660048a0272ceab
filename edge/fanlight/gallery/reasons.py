"""Says in plain words why a face was given no name, or why a person may never be named."""

import math

from fanlight.core import models
from fanlight.core.images import from_jpeg
from fanlight.core.values import Match, WhyNot
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.lookalikes import agreeing_score, alike_score
from fanlight.gallery.matchers import BARE
from fanlight.gallery.photo_owners import bases
from fanlight.gallery.portraits import NOT_UPRIGHT, faults_of_stored
from fanlight.harvest.finder import FaceFinder
from fanlight.store import attention, faces, people, templates
from fanlight.store.database import Store
from fanlight.store.faces import StoredFace
from fanlight.store.people import Person

MAX_COMPARED = 10  # of a person's photos, so that their page stays quick
OF_A_MATCH = {
    WhyNot.STALE_GALLERY: "This door has been too long without its hub, so it names nobody until it has synced.",
    WhyNot.EMPTY_GALLERY: "Nobody here has both a photo and consent.",
    WhyNot.COVERED: "The face is covered, and what shows is not enough like anyone who may be named.",
    WhyNot.UNCLEAR: "The face is too blurred, dark, turned or hidden to be sure of.",
    WhyNot.RESEMBLES_MANY: "It is most like {best}, but it resembles so many people that this is not enough.",
    WhyNot.LOW_SCORE: "It is not enough like anyone who may be named.",
    WhyNot.CLOSE_RUNNER_UP: "It is about as like {best} as {second}. If they are one person, merge them.",
    WhyNot.RAISED_MINIMUM: "It is most like {best}, who needs a closer match since someone else was taken for them.",
    WhyNot.FACES_DISAGREE: "The faces of this passage do not agree on who it is.",
}


def of_match(match: Match) -> str | None:
    """Why nobody was named, if nobody was."""
    if match.person:
        return None
    best, second, *_ = [*(candidate.person for candidate in match.candidates), "", ""]
    return OF_A_MATCH[match.why_not or WhyNot.LOW_SCORE].format(best=best, second=second)


def as_json(match: Match) -> dict[str, str]:
    """The keys that a face without a name has beyond those of any other."""
    return {"why_not": str(match.why_not), "why": why} if (why := of_match(match)) else {}


def of_person(store: Store, gallery: Gallery, person: Person) -> list[str]:
    """Each thing that stops a door from naming this person, or makes it less likely. Nothing is written."""
    photos = faces.of(store, [person.id])
    stops = {
        "They withdrew their consent, so they are not named.": person.consent_state == "withdrawn",
        "No consent is on record, so they are not named.": person.consent_state == "none",
        f"Their consent ended on {person.expires}, so they are not named.": person.expired,
        "They have no photo, so they cannot be named.": not photos and person.consent_state != "withdrawn",
        OF_A_MATCH[WhyNot.STALE_GALLERY]: gallery.is_stale,
    }
    if any(stops.values()):
        return [words for words, applies in stops.items() if applies]
    reasons = [
        _too_alike(store, person, other) for other in people.with_ids(store, _lookalikes(store, gallery, photos))
    ]
    reasons += _poor_photos(store, person, len(photos))
    if person.min_score:
        reasons.append("Someone else was once taken for them, so they need a closer match than others do.")
    return reasons


def _lookalikes(store: Store, gallery: Gallery, photos: list[StoredFace]) -> set[str]:
    matcher, person = gallery.matcher, photos[0].person
    held = templates.of_faces(store, [photo.id for photo in photos[-MAX_COMPARED:]])
    vectors = templates.matrix([each.vector for each in held if each.model == matcher.models[BARE]])
    alike, agreeing = alike_score(matcher, gallery.people), agreeing_score(matcher)
    return {
        other
        for vector in vectors
        # No score may end the search, or it would stop at the person's own template.
        for other, score in gallery.index.candidates(vector, "doubting", convincing=math.inf)
        if other != person and score >= (agreeing if other in bases(person) or person in bases(other) else alike)
    }


def _too_alike(store: Store, person: Person, other: Person) -> str:
    if person.from_hub and other.from_hub:
        advice = "That can be looked into at the hub."
    elif attention.are_told_apart(store, person.uid, other.uid):
        advice = "They are known to be two people; more photos of each will help."
    else:
        advice = "If they are one person, merge them."
    whom = other.name if other.name == other.id else f"{other.name} ({other.id})"
    return f"They look so like {whom} that a door may name neither. {advice}"


def _poor_photos(store: Store, person: Person, photos: int) -> list[str]:
    faults = [photo.faults for photo in attention.poor_photos(store, person.id)]
    for crop in attention.uninspected(store, MAX_COMPARED, person.id).values():
        faults += filter(None, [faults_of_stored(FaceFinder(models.network), from_jpeg(crop))])
    if [NOT_UPRIGHT] in faults:
        return [f"A photo of them is {NOT_UPRIGHT}, so it is of no use. Remove it and add it again."]
    found = " or ".join(dict.fromkeys(fault for each in faults for fault in each))
    poor = f"In {'their photo' if photos == 1 else 'each photo'} the face is {found}, so a door may miss them."
    return [f"{poor} Add a better photo."] if len(faults) == photos else []
