"""Learn the projection of LBP + HOG: the directions in which people differ most and one person's photos least."""

import argparse
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.core.models import FOLDER
from fanlight.features.fusion import lbp_hog_vector
from fanlight.harvest.align import align
from fanlight.harvest.light import compensated_grey
from fanlight.harvest.quality import frontality
from training import camera
from training.album import LANDMARKS, LabelledPhoto
from training.views import Albums

DIMENSIONS = 128
SHRINKAGE = 0.5  # added to each direction's variance within a person, as a share of the mean
MAX_PHOTOS = 12  # of one person
FAIRFACE_PEOPLE = 9000


def seen_again(photo: LabelledPhoto, rng: Generator) -> np.ndarray:
    """The vector of the photo as another camera might have taken it."""
    landmarks = photo.faces[0, LANDMARKS]
    crop = align(photo.pixels, landmarks + rng.normal(0, 0.02 * np.ptp(landmarks[:, 1]), (5, 2)))
    if rng.random() < 0.5:
        crop = cv2.flip(crop, 1)
    if rng.random() < 0.5:
        crop = camera.record(camera.shade(camera.expose(crop, rng, 0.3), rng), rng)
    if rng.random() < 0.5:
        crop = camera.coarsen(crop, rng.uniform(0.25, 0.8))
    return lbp_hog_vector(compensated_grey(crop))


def people(albums: Albums) -> list[list[LabelledPhoto]]:
    photos = defaultdict(list)
    for name, count in (("lfw", None), ("cfp", None), ("fairface", FAIRFACE_PEOPLE)):
        for photo in albums.photos[name][:count]:
            if frontality(photo.faces[0, LANDMARKS]) > 0.3:
                photos[name, photo.person].append(photo)
    return [each[:MAX_PHOTOS] for each in photos.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    rng = np.random.default_rng(0)
    groups = [
        np.stack([seen_again(photo, rng) for photo in each * 2]) for each in people(Albums(parser.parse_args().work))
    ]
    everyone = np.concatenate(groups)
    mean = everyone.mean(0)
    within = np.concatenate([group - group.mean(0) for group in groups])
    variances, directions = np.linalg.eigh(within.T @ within / len(within))
    whitening = directions / np.sqrt(variances + SHRINKAGE * variances.mean())
    between = (np.stack([group.mean(0) for group in groups]) - mean) @ whitening
    spreads, axes = (part[..., -DIMENSIONS:] for part in np.linalg.eigh(between.T @ between))
    # Evened out, or a few broad traits such as glasses and beards would decide every match.
    basis = (whitening @ axes / np.sqrt(spreads + 0.1 * spreads.mean())).T
    np.savez(FOLDER / "projection.npz", mean=mean, basis=np.ascontiguousarray(basis / np.abs(basis).max(), np.float16))
    print(f"fitted to {len(everyone)} views of {len(groups)} people")


if __name__ == "__main__":
    main()
