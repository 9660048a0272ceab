"""Fit what matching needs beside the embedder: prototypes, the test for a mask, and the tail of strangers' scores.

Run it after any change to the embedder or the projection.
"""

import argparse
from collections import Counter
from itertools import compress
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from fanlight.core import models
from fanlight.features.embedder import embed
from fanlight.features.fusion import lbp_hog_vector, unit
from fanlight.features.masks import mask_evidence
from fanlight.gallery.matchers import BARE, MATCHERS, Default, Matcher
from fanlight.gallery.thresholds import Tail, crowd
from fanlight.harvest.align import ALIGNED, ALIGNED_BOX, align
from fanlight.harvest.light import brightened, compensated_grey
from fanlight.harvest.quality import frontality
from fanlight.harvest.refiner import refine
from training import camera, covers
from training.album import LANDMARKS, LabelledPhoto
from training.views import Albums

PROTOTYPES = 512
PEOPLE = 2500  # of LFW, and as many of FairFace
RATES = np.array([1e-3, 3e-4, 1e-4, 3e-5, 1e-5])  # there are too few pairs to see rarer ones
OUTRIGHT = 0.5
SAMPLES = (100, 400, 1000)


def one_each(photos: list[LabelledPhoto]) -> list[np.ndarray]:
    seen, chosen = Counter[str](), []
    for photo in photos:
        seen[photo.person] += 1
        if seen[photo.person] == 1 and frontality(photo.faces[0, LANDMARKS]) > 0.05:
            chosen.append(photo)
    return [align(photo.pixels, photo.faces[0, LANDMARKS]) for photo in chosen[:PEOPLE]]


def realigned(crop: np.ndarray) -> np.ndarray:
    """An aligned face that has been drawn over, aligned on the landmarks that it now seems to have."""
    refiner = models.network("refiner")
    return align(crop, refine(refiner, crop, refine(refiner, crop, ALIGNED_BOX).box).landmarks)


def at_a_door(crop: np.ndarray, masked: bool, rng: Generator) -> np.ndarray:
    points = ALIGNED + rng.normal(0, 1, (5, 2))
    if masked or rng.random() < 0.2:
        crop = covers.cover(crop, points, rng, [covers.mask] if masked else [covers.sunglasses])
        crop = realigned(crop)
    if rng.random() < 0.35:
        crop = camera.record(camera.coarsen(camera.expose(crop, rng, 0.3), rng.uniform(0.3, 0.8)), rng)
    return crop


def fit_prototypes(crops: list[np.ndarray], rng: Generator) -> dict[str, np.ndarray]:
    fitted, evidence = {}, []
    for variant in ("bare", "masked"):
        views = [at_a_door(crop, variant == "masked", rng) for crop in crops]
        embeddings = [embed(models.network("embedder"), brightened(view)) for view in views]
        evidence += [
            mask_evidence(each, lbp_hog_vector(compensated_grey(view)))
            for each, view in zip(embeddings, views, strict=True)
        ]
        directions = np.stack([unit(each) for each in embeddings])
        fitted[variant] = KMeans(PROTOTYPES, init="random", n_init=1, random_state=0).fit(directions).cluster_centers_
    test = LogisticRegression(C=10, fit_intercept=False, max_iter=300).fit(
        np.stack(evidence), np.repeat([0, 1], len(crops))
    )
    return {name: value.astype(np.float16) for name, value in (fitted | {"mask_test": test.coef_[0]}).items()}


def repeats(vectors: np.ndarray) -> np.ndarray:
    """Which of these faces match an earlier one outright: LFW lists some people twice, and has siblings."""
    return np.tril(vectors @ vectors.T, -1).max(1) > OUTRIGHT


def fit_line(tail: Tail, scores: np.ndarray, rates: np.ndarray) -> Tail:
    """The tail with its line laid through the strangers' scores, less extra scores, that are passed at these rates."""
    slope, base = np.polyfit(np.log(1 / rates), np.quantile(scores, 1 - rates), 1).tolist()
    return tail._replace(base=base, slope=slope)


def extra_scores(tail: Tail, scores: np.ndarray, certainties: np.ndarray) -> np.ndarray:
    """A column, with each probe's extra score in a gallery of middling size."""
    rows = zip(certainties, scores[:, : SAMPLES[1]], strict=True)
    return np.array([[tail.extra_score(certainty, row)] for certainty, row in rows], np.float32)


def fit_tail(scores: np.ndarray, certainties: np.ndarray) -> Tail:
    """Fit the tail of strangers' scores. `scores` holds each person's probe against each one's template."""
    np.fill_diagonal(scores, -1)
    crowds = [crowd(scores[:, :people]).mean() for people in SAMPLES]
    crowd_slope, crowd_base = np.polyfit(np.log(SAMPLES), crowds, 1).tolist()
    tail = Tail(0, 0, crowd_base, crowd_slope, float(np.quantile(certainties, 0.05)))
    return fit_line(tail, scores - extra_scores(tail, scores, certainties), RATES)


def fit_tails(matcher: Matcher, crops: list[np.ndarray], rng: Generator) -> list[Tail]:
    templates, tails = np.array([matcher.templates(crop) for crop in crops]), []
    for variant in range(len(matcher.VARIANTS)):
        probes = [matcher.probe(at_a_door(crop, variant != BARE, rng)) for crop in crops]
        scores = np.stack([probe.vector for probe in probes]) @ templates[:, variant].T
        tails.append(fit_tail(scores, np.array([probe.certainty for probe in probes])))
    return tails


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    cv2.setNumThreads(1)
    photos, rng = Albums(parser.parse_args().work).photos, np.random.default_rng(0)
    lfw = one_each(photos["lfw"])
    np.savez(
        models.FOLDER / "prototypes.npz", allow_pickle=False, **fit_prototypes(lfw + one_each(photos["fairface"]), rng)
    )
    # Only LFW says who is who. FairFace repeats people, whose scores would pass for strangers'.
    default = Default()
    strangers = list(compress(lfw, ~repeats(np.stack([default.probe(crop).vector for crop in lfw]))))
    tails = {name: fit_tails(kind(), strangers, rng) for name, kind in MATCHERS.items()}
    np.savez(models.FOLDER / "thresholds.npz", allow_pickle=False, **tails)
    print(f"From {len(strangers)} of {len(lfw)} people: {tails}")


if __name__ == "__main__":
    main()
