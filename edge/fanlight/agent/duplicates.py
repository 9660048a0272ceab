"""Who is who within the scene: a track that slips, a walk that resumes after cover, a face in a glass door."""

import statistics

from fanlight.agent.visits import GOOD, Shot, Visit
from fanlight.gallery.gallery import Gallery

# The least cosines, for the worst faces and the best: the worse a face, the less it resembles its owner.
RESUMED = 0.1, 0.4
REFLECTED = 0.2, 0.45
FOLLOWED, RELINKED = (0.11, 0.3), (0.18, 0.32)
UNMISTAKABLE = 0.45, 0.6
SLIP_LOOKS = 2  # a track that slips to someone else is caught within this many looks
SHRUNK = 0.75  # someone who faces the camera is coming nearer, so their face seldom shrinks to this
FAINTER = 0.8  # glass returns a small part of the light, and lays what is behind it on top
NO_NEARER = 1.15


def likeness(visit: Visit, other: Visit) -> float:
    return float(visit.probe().vector @ other.probe().vector)


def _threshold(thresholds: tuple[float, float], *qualities: float) -> float:
    return thresholds[0] + min(qualities) * (thresholds[1] - thresholds[0])


def has_slipped(visit: Visit, shot: Shot, in_doubt: bool) -> bool:
    """Whether the visit's track now follows someone else."""
    if not visit.shots:
        return False
    known = [visit.probe(), *(own.probe for own in visit.shots)]
    resemblance = max(float(shot.probe.vector @ probe.vector) for probe in known)
    return resemblance < _threshold(RELINKED if in_doubt else FOLLOWED, visit.quality, shot.sighting.quality)


def _alike(visit: Visit, other: Visit, thresholds: tuple[float, float]) -> bool:
    return likeness(visit, other) >= _threshold(thresholds, visit.quality, other.quality)


def is_same_walk(ended: Visit, other: Visit, gallery: Gallery) -> bool:
    """Whether two visits are one person's walk.

    A faint likeness will do if the other visit takes up where this one was hidden.
    """
    together = len(ended.trail.keys() & other.trail.keys())
    if together > SLIP_LOOKS:
        return False
    resumed = next((step.box for frame, step in other.trail.items() if frame > ended.last.frame), None)
    takes_up = not together and resumed is not None and resumed.height >= SHRUNK * ended.last.box.height
    has_left = ended.last.at_edge and ended.quality >= GOOD
    if _alike(ended, other, UNMISTAKABLE):
        return True
    if not takes_up or has_left or other.sightings < 2 or not _alike(ended, other, RESUMED):
        return False
    return (name := ended.name_so_far(gallery)) is None or name == other.name_so_far(gallery)


def is_reflection(image: Visit, original: Visit) -> bool:
    """Whether a visit is another's reflection: the same face at the same time, but fainter and no nearer.

    Twins side by side are equally clear.
    """
    pairs = [(step, original.trail[frame]) for frame, step in image.trail.items() if frame in original.trail]
    if len(pairs) < len(image.trail) / 3:
        return False
    contrast = statistics.median([seen.contrast / max(real.contrast, 1) for seen, real in pairs])
    no_nearer = image.tallest < NO_NEARER * original.tallest
    return bool(contrast < FAINTER and no_nearer and _alike(image, original, REFLECTED))
