"""When two visits are one person: seen again after being hidden, or seen twice at once, in a glass door."""

import numpy as np

from fanlight.agent.visits import Visit

# The least cosines, for the worst faces and the best: the worse a face, the less it resembles its owner.
RESUMED = 0.1, 0.42
REFLECTED = 0.2, 0.45
UNMISTAKABLE = 0.6
SLIP_LOOKS = 2  # a track that slips to someone else is caught within this many looks
SHRUNK = 0.75  # someone who faces the camera is coming nearer, so their face seldom shrinks to this
FAINTER = 0.8  # glass returns a small part of the light, and lays what is behind it on top
NO_NEARER = 1.15


def likeness(visit: Visit, other: Visit) -> float:
    return float(visit.probe().vector @ other.probe().vector)


def _alike(visit: Visit, other: Visit, bars: tuple[float, float]) -> bool:
    return likeness(visit, other) >= float(np.interp(min(visit.quality, other.quality), (0, 1), bars))


def is_same_walk(ended: Visit, other: Visit) -> bool:
    """A faint likeness will do if the other visit takes up where this one left off."""
    together = len(ended.trail.keys() & other.trail.keys())
    if together > SLIP_LOOKS:
        return False
    resumed = next((step.box for frame, step in other.trail.items() if frame > ended.last.frame), None)
    takes_up = not together and resumed is not None and resumed.height >= SHRUNK * ended.last.box.height
    return _alike(ended, other, RESUMED if takes_up else (REFLECTED[1], UNMISTAKABLE))


def is_reflection(image: Visit, original: Visit) -> bool:
    """The same face at the same time, but fainter and no nearer. Twins side by side are equally clear."""
    pairs = [(step, original.trail[frame]) for frame, step in image.trail.items() if frame in original.trail]
    if len(pairs) < len(image.trail) / 3:
        return False
    contrast = np.median([seen.contrast / max(real.contrast, 1) for seen, real in pairs])
    no_nearer = image.tallest < NO_NEARER * original.tallest
    return bool(contrast < FAINTER and no_nearer and _alike(image, original, REFLECTED))
