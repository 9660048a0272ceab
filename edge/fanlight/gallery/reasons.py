"""Says in plain words why a face was given no name, or why a person may never be named."""

from fanlight.core.settings import Settings
from fanlight.core.values import Match, WhyNot
from fanlight.gallery import attention
from fanlight.gallery.portraits import NOT_UPRIGHT
from fanlight.store import attention as found
from fanlight.store import faces, people
from fanlight.store.database import Store
from fanlight.store.people import Person

CHECK_SECONDS = 0.2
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


def of_person(store: Store, settings: Settings, person: Person, is_stale: bool = False) -> list[str]:
    """Each thing that stops a door from naming this person, or makes it less likely. None, if nothing is known to."""
    photos = len(faces.of(store, [person.id]))
    stops = {
        "They withdrew their consent, so they are not named.": person.consent_state == "withdrawn",
        "No consent is on record, so they are not named.": person.consent_state == "none",
        f"Their consent ended on {person.expires}, so they are not named.": person.expired,
        "They have no photo, so they cannot be named.": not photos and person.consent_state != "withdrawn",
        OF_A_MATCH[WhyNot.STALE_GALLERY]: is_stale,
    }
    if any(stops.values()):
        return [words for words, applies in stops.items() if applies]
    attention.check(store, settings, CHECK_SECONDS, person.id)
    reasons = [*_lookalikes(store, person), *_poor_photos(store, person, photos)]
    if person.min_score:
        reasons.append("Someone else was once taken for them, so they need a closer match than others do.")
    return reasons


def _lookalikes(store: Store, person: Person) -> list[str]:
    pairs = {
        pair.other if pair.person == person.id else pair.person: pair
        for pair in found.alike_pairs(store)
        if person.id in (pair.person, pair.other)
    }
    return [
        f"They look so like {other.name if other.name == other.id else f'{other.name} ({other.id})'} that a door may "
        f"name neither. {_advice(pairs[other.id].told_apart, person.from_hub and other.from_hub)}"
        for other in people.with_ids(store, pairs)
        if other.may_be_named
    ]


def _advice(told_apart: bool, from_hub: bool) -> str:
    if from_hub:
        return "That can be looked into at the hub."
    if told_apart:
        return "They are known to be two people; more photos of each will help."
    return "If they are one person, merge them."


def _poor_photos(store: Store, person: Person, photos: int) -> list[str]:
    poor = found.poor_photos(store, person.id)
    return [
        f"In photo {photo.photo} the face is {' and '.join(photo.faults)}, so a door may miss them. "
        + ("Remove it and add it again." if NOT_UPRIGHT in photo.faults else "Add a better photo.")
        for photo in poor
        if len(poor) == photos or NOT_UPRIGHT in photo.faults
    ]
