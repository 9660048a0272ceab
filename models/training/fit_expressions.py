"""Fit the theses' expression classifiers to FER2013's training split."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from fanlight.core import models
from fanlight.core.labels import LABELS
from fanlight.core.values import Box
from fanlight.expression.methods import METHODS
from fanlight.expression.preprocess import CROPPED, normalised
from fanlight.harvest.finder import MIN_SCORE
from fanlight.harvest.refiner import refine

SIDE = 48
USUAL_BOX = Box(4, 0, 40, 50)


def read(folder: Path) -> tuple[list[np.ndarray], list[int], list[str]]:
    """Each photo is cut twice: where its face usually is, as for `--cropped`, and by our own landmarks."""
    refiner, faces, labels, people = models.network("refiner"), list[np.ndarray](), [], []
    for label, name in enumerate(LABELS):
        # Some copies of the set pad out `disgust` with altered photos, named like Training_1.jpg0.jpg.
        for file in sorted(file for file in (folder / name).glob("*.jpg") if len(file.suffixes) == 1):
            image = cv2.imread(str(file))
            found = refine(refiner, image, refine(refiner, image, USUAL_BOX).box)
            if found.score >= MIN_SCORE:
                grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
                # TrainingSet mirror every other face, so the two cuts take turns to come first.
                cuts = [CROPPED * SIDE, found.landmarks][:: 1 if len(faces) % 4 else -1]
                faces += [normalised(grey, landmarks) for landmarks in cuts]
                labels += [label] * 2
                people += [file.stem] * 2
    return faces, labels, people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="FER2013's train/, with a folder for each label")
    parser.add_argument("--method", choices=METHODS, action="append", help="default: all")
    options = parser.parse_args()
    faces, labels, people = read(options.folder)
    for method in options.method or METHODS:
        arrays = METHODS[method].fit(faces, labels, people).arrays
        halves = {name: array.astype(np.float16) for name, array in arrays.items()}
        np.savez_compressed(models.FOLDER / f"expression-{method}.npz", **halves)  # type: ignore[arg-type]
        print(f"{method}: fitted to {len(faces) // 2} photos", flush=True)


if __name__ == "__main__":
    main()
