"""Gather what the expression network learns from: FER2013's training faces, and unlabelled ones framed alike."""

import argparse
import random
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from fanlight.core import models
from fanlight.core.labels import Expression
from fanlight.expression.framing import framed
from fanlight.harvest.finder import FaceFinder
from training import sets

UNLABELLED = {sets.fairface: 12_000, sets.lfw: 4000}
HELD_BACK = 25  # one labelled face in so many is never taught, so that confidence can be calibrated on it


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    files = [sets.fer2013(options.sets, label) for label in get_args(Expression)]
    faces = np.stack([cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for group in files for file in group])
    labels = np.repeat(np.arange(len(files)), [len(group) for group in files])
    held, unlabelled, finder = np.arange(len(faces)) % HELD_BACK == 0, [], FaceFinder(models.network)
    for list_photos, count in UNLABELLED.items():
        for file in random.Random(0).sample(list_photos(options.sets), count):
            if found := finder.in_photo(photo := cv2.imread(str(file)), smallest_share=0.25, steady=False):
                unlabelled.append(framed(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), found[0].landmarks))
    np.savez(
        options.work / "expressions.npz",
        faces=faces[~held],
        labels=labels[~held],
        held_faces=faces[held],
        held_labels=labels[held],
        unlabelled=np.stack(unlabelled),
    )


if __name__ == "__main__":
    main()
