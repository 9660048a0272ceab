"""Reads a folder of faces with their expressions."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from fanlight.core import models
from fanlight.core.errors import FanlightError, PhotoError, reason
from fanlight.core.images import warped
from fanlight.core.labels import LABELS
from fanlight.core.photos import is_photo, natural_order, read_photo
from fanlight.expression.framing import whole_crop
from fanlight.expression.preprocess import normalised
from fanlight.gallery.portraits import by_prominence
from fanlight.harvest.finder import FaceFinder

OTHER_NAMES = {
    "angry": ("anger",),
    "disgust": ("disgusted",),
    "fear": ("fearful", "afraid"),
    "happy": ("happiness", "joy"),
    "sad": ("sadness",),
    "surprise": ("surprised",),
    "neutral": (),
}
BY_NAME = {name: LABELS.index(label) for label, others in OTHER_NAMES.items() for name in (label, *others)}
JAFFE_CODES = ("AN", "DI", "FE", "HA", "SA", "SU", "NE")  # in the order of LABELS
JAFFE_NAME = re.compile(rf"[A-Z]{{2}}\.({'|'.join(JAFFE_CODES)})\d")
FER2013_NAME = re.compile(r"(training|publictest|privatetest)_\d+")  # each of another person
KEPT_SIDE, KEPT_EYE_DISTANCE = 256, 64  # of the square that is kept of a large photo


@dataclass(frozen=True)
class Listed:
    """A photo's file, with the expression that its folder or name gives."""

    file: Path
    label: int

    @property
    def person(self) -> str:
        name = self.file.stem.casefold()
        if numbered := FER2013_NAME.match(name):
            return numbered[0]
        return re.split(r"[._]", name)[0]


@dataclass(frozen=True, eq=False)
class Sample:
    """A labelled face, ready to learn from or to score."""

    grey: np.ndarray
    landmarks: np.ndarray
    label: int
    person: str

    def face(self) -> np.ndarray:
        return normalised(self.grey, self.landmarks)


def list_photos(folder: Path) -> tuple[list[Listed], list[Path]]:
    """The labelled photos; and the folders and photos that are passed over, since their names give no label."""
    listed, passed = [], []
    try:
        for path in sorted(folder.iterdir(), key=natural_order):
            if path.is_dir() and (label := BY_NAME.get(path.name.strip().casefold())) is not None:
                listed += [Listed(file, label) for file in sorted(filter(is_photo, path.iterdir()), key=natural_order)]
            elif is_photo(path) and (name := JAFFE_NAME.match(path.name)):
                listed.append(Listed(path, JAFFE_CODES.index(name[1])))
            elif is_photo(path) or (path.is_dir() and not path.name.startswith(".")):
                passed.append(path)
    except OSError as error:
        raise FanlightError(f"Cannot read the folder {error.filename}: {reason(error)}") from error
    if not listed:
        raise FanlightError(f"{folder} has no photos in a folder named for an expression: {', '.join(LABELS)}")
    return listed, passed


def _near_face(grey: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Only the part of a photo round its face, since thousands of whole photos would not fit in memory."""
    if grey.size <= KEPT_SIDE**2:
        return grey, landmarks
    scale = min(KEPT_EYE_DISTANCE / float(np.linalg.norm(landmarks[1] - landmarks[0])), 1)
    shift = KEPT_SIDE / 2 - scale * landmarks.mean(0)
    return warped(grey, np.c_[scale * np.eye(2), shift], KEPT_SIDE), landmarks * scale + shift


def read_samples(photos: Iterable[Listed], cropped: bool) -> tuple[list[Sample], dict[Path, str]]:
    """The main face of each photo, and why the other photos are refused."""
    finder, samples, refused = FaceFinder(models.network), [], {}
    for photo in photos:
        try:
            image = read_photo(photo.file).image
            grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
            if cropped:
                landmarks = whole_crop(grey).landmarks
            elif faces := by_prominence(finder.in_photo(image), image):
                landmarks = faces[0].landmarks
            else:
                raise PhotoError("no face was found in it")
        except PhotoError as error:
            refused[photo.file] = str(error)
        else:
            samples.append(Sample(*_near_face(grey, landmarks), photo.label, photo.person))
    if not samples:
        file, why = next(iter(refused.items()))
        raise FanlightError(f"Every photo was refused; {file}, for one: {why}")
    return samples, refused


def summary(samples: list[Sample]) -> str:
    counts = Counter(sample.label for sample in samples)
    by_label = ", ".join(f"{counts[label]} {name}" for label, name in enumerate(LABELS))
    return f"Faces: {by_label}. People: {len({sample.person for sample in samples})}."
