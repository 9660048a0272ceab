"""Fit what a second opinion needs beside the teacher: its prototypes, and the tail of strangers' scores.

Run it after `calibrate`, and after any change to the teacher.
"""

import argparse
from collections.abc import Iterable
from functools import partial
from itertools import compress
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from fanlight.core import models
from fanlight.gallery import teacher
from fanlight.gallery.matchers import BARE, MASKED, Default
from fanlight.gallery.thresholds import Tail
from training import sets
from training.calibrate import extra_scores, fit_line, repeats
from training.door_views import Photo, read_photos

PROTOTYPES, PROTOTYPE_FACES = 512, 5000
CONDITIONS = {BARE: ("clear", "poor", "sunglasses"), MASKED: ("mask",)}
RATES = np.array([1e-4, 3e-5, 1e-5, 3e-6])
UNCLEAR_SHARE = 0.01  # of the fitted faces, which pay for their low certainty


def teacher_vectors(crops: Iterable[np.ndarray]) -> np.ndarray:
    return np.stack([teacher.View(crop).vector for crop in crops])


def fit_prototypes(photos: list[Photo], variant: int, rng: Generator) -> np.ndarray:
    """The directions in which the teacher's embeddings of different people gather."""
    conditions = ("clear", *CONDITIONS[BARE]) if variant == BARE else CONDITIONS[MASKED]
    vectors = teacher_vectors(photo.under(rng.choice(conditions), rng).crop() for photo in photos)
    return normalize(KMeans(PROTOTYPES, init="random", n_init=1, random_state=0).fit(vectors).cluster_centers_)


def fit_tail(photos: list[Photo], variant: int, prototypes: np.ndarray, rng: Generator) -> tuple[Tail, float]:
    """Fit the teacher's tail, from each person under each condition against everyone else's photo.

    It also returns the usual resemblance.
    """
    matcher = Default()
    probes = [photo.under(condition, rng).probe(matcher) for condition in CONDITIONS[variant] for photo in photos]
    faces = np.stack([teacher.blend_views(probe.views) for probe in probes])
    parts = [partial(teacher.template_part, [photo.crop()]) for photo in photos]
    templates = np.stack([teacher.template(part_of, variant == MASKED) for part_of in parts])
    first_templates = np.stack([matcher.templates(photo.crop())[variant] for photo in photos])
    own = np.tile(np.eye(len(photos), dtype=bool), (len(CONDITIONS[variant]), 1))
    first_scores = np.where(own, -1, np.stack([probe.vector for probe in probes]) @ first_templates.T)

    certainties = np.array([probe.certainty for probe in probes])
    tail = Tail.of(matcher, variant)._replace(min_certainty=float(np.quantile(certainties, UNCLEAR_SHARE)))
    resemblances = teacher.resemblance(faces, prototypes)[:, None] + teacher.resemblance(templates, prototypes)
    allowances = teacher.RESEMBLANCE_WEIGHT * (resemblances - resemblances.mean())
    scores = faces @ templates.T - allowances - extra_scores(tail, first_scores, certainties)
    return fit_line(tail, scores[~own], RATES), float(resemblances.mean()) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    root, rng = parser.parse_args().sets, np.random.default_rng(0)
    cv2.setNumThreads(1)
    # The prototypes come from other people than the tails do, or each face would seem to resemble many.
    varied = list(read_photos(sets.fairface(root)[:PROTOTYPE_FACES]))
    prototypes = np.stack([fit_prototypes(varied, variant, rng) for variant in CONDITIONS]).astype(np.float16)
    listed = list(read_photos(sets.lfw_one_each(root)))
    strangers = list(compress(listed, ~repeats(teacher_vectors(photo.crop() for photo in listed))))
    tails, usual = zip(*(fit_tail(strangers, each, prototypes[each], rng) for each in CONDITIONS), strict=True)
    file = models.FOLDER / "second-opinion.npz"
    np.savez(file, allow_pickle=False, prototypes=prototypes, tails=tails, usual_resemblance=usual)
    print(f"From {len(strangers)} of {len(listed)} people: {tails}")


if __name__ == "__main__":
    main()
