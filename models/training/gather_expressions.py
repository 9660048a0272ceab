"""Gather what the expression network learns from: FER2013's training faces, and unlabelled ones framed alike."""

import argparse
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from fanlight.core.labels import Expression
from fanlight.expression.framing import framed
from training import sets
from training.album import LANDMARKS, read_album

UNLABELLED = {"fairface": 9000, "lfw": 3000, "cfp": 2000}
HELD_BACK = 25  # one labelled face in so many is never taught, so that confidence can be calibrated on it


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    files = [sets.fer2013(options.sets, label) for label in get_args(Expression)]
    faces = np.stack([cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for group in files for file in group])
    labels = np.repeat(np.arange(len(files)), [len(group) for group in files])
    held, unlabelled = np.arange(len(faces)) % HELD_BACK == 0, []
    for name, count in UNLABELLED.items():
        photos = read_album(options.work / name)
        for index in np.random.default_rng(0).permutation(len(photos))[:count]:
            grey = cv2.cvtColor(photos[index].pixels, cv2.COLOR_BGR2GRAY)
            unlabelled.append(framed(grey, photos[index].faces[0, LANDMARKS]))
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
