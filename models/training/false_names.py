"""Measure how often strangers are named, by galleries of 1 to 10,000 people of the training sets.

The sets list some people twice. So of two photos that the teacher scores above 0.5, the later is left out, and
strangers come first. That could also hide a true look-alike, so the strangers whom it concerns are counted.
"""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from fanlight.core.settings import Settings
from fanlight.gallery.decision import Decider
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import Default, Probe
from training import sets
from training.calibrate import OUTRIGHT, repeats
from training.calibrate_teacher import PROTOTYPE_FACES, teacher_vectors
from training.door_views import read_photos

SIZES = (1, 10, 100, 1000, 10_000)
MAX_GALLERIES = 100  # of each size; they share nobody
SPARE = 1.15  # for those who turn out to be listed twice
CONDITIONS = ("clear", "poor", "mask")


def named(crops: list[np.ndarray], templates: np.ndarray, probes: list[Probe]) -> int:
    """How many of the probes a gallery of these faces names, at the default rate."""
    owners = [str(row) for row in range(len(crops))]
    variants = [Index.unclustered(each, owners) for each in templates.swapaxes(0, 1)]
    decider, rate = Decider(Default(), variants, lambda row: [crops[int(row)]], {}), Settings().false_name_rate
    return sum(decider.decide(probe, rate, "exhaustive").person is not None for probe in probes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("strangers", type=Path, help="a folder with one photo each of people who are in no such set")
    options, rng, matcher = parser.parse_args(), np.random.default_rng(0), Default()
    cv2.setNumThreads(1)
    strangers = list(read_photos(sorted(options.strangers.iterdir())))
    files = [*sets.lfw_one_each(options.sets), *sets.fairface(options.sets)[PROTOTYPE_FACES:]]
    crops = [photo.crop() for photo in islice(read_photos(files), round(SPARE * max(SIZES)))]

    outside, inside = teacher_vectors(photo.crop() for photo in strangers), teacher_vectors(crops)
    twice = (scores := outside @ inside.T) > OUTRIGHT
    print(f"{twice.any(1).sum()} of {len(strangers)} strangers are listed again, at {np.sort(scores[twice]).round(2)}")
    kept = np.flatnonzero(~twice.any(0) & ~repeats(inside))[: max(SIZES)]
    print(f"{kept[-1] + 1 - len(kept)} photos were left out in finding {len(kept)} people")
    crops = [crops[row] for row in rng.permutation(kept)]
    templates = np.array([matcher.templates(crop) for crop in crops])

    for condition in CONDITIONS:
        probes = [photo.under(condition, rng).probe(matcher) for photo in strangers]
        for size in SIZES:
            starts = range(0, len(crops) - size + 1, size)[:MAX_GALLERIES]
            count = sum(named(crops[at : at + size], templates[at : at + size], probes) for at in starts)
            print(f"{condition}, {size:,} people: {count} named in {len(starts) * len(probes):,} searches", flush=True)


if __name__ == "__main__":
    main()
