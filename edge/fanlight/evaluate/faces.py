"""Reads a folder of people as aligned faces, split into those to search and those to search with."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fanlight.core import models
from fanlight.core.errors import FanlightError, PhotoError, reason
from fanlight.core.photos import is_photo, natural_order, read_photo
from fanlight.gallery.portraits import by_prominence
from fanlight.harvest.align import ALIGNED, SIDE, align
from fanlight.harvest.finder import FaceFinder


@dataclass(frozen=True)
class Labelled:
    """A photo's file, with its person and its side of the experiment."""

    file: Path
    person: str
    is_query: bool


def _photos(folder: Path) -> list[Path]:
    return sorted(filter(is_photo, folder.iterdir()), key=natural_order)


def _owner(file: Path) -> str:
    return re.sub(r"_\d+$", "", file.stem)


def split(folder: Path) -> list[Labelled]:
    """Divide a folder's photos into those to search and those to search with.

    With gallery/ and probes/, they stay as they are. Otherwise each person's go to the two sides in turn.
    """
    try:
        if (folder / "gallery").is_dir() and (folder / "probes").is_dir():
            photos = [Labelled(file, file.stem, False) for file in _photos(folder / "gallery")]
            photos += [Labelled(file, _owner(file), True) for file in _photos(folder / "probes")]
        else:
            people = defaultdict(list, {path.name: _photos(path) for path in sorted(folder.iterdir()) if path.is_dir()})
            for file in _photos(folder):
                people[_owner(file)].append(file)
            photos = [
                Labelled(file, person, at % 2 == 1) for person in people for at, file in enumerate(people[person])
            ]
    except OSError as error:
        raise FanlightError(f"Cannot read the folder {folder}: {reason(error)}") from error
    return photos


@dataclass(frozen=True)
class Faces:
    """The aligned faces of an experiment, and the photos that were refused."""

    crops: list[np.ndarray]
    people: np.ndarray
    is_query: np.ndarray
    framed: int  # photos in which no face was found
    refused: dict[Path, str]


def read_faces(photos: Iterable[Labelled]) -> Faces:
    """Align each photo's face.

    A photo in which no face is found still counts: it is cut where the folder's faces usually are.
    """
    finder, crops, framings, refused = FaceFinder(models.network), dict[Labelled, np.ndarray](), [], {}
    missed = []
    for photo in photos:
        try:
            image = read_photo(photo.file).image
        except PhotoError as error:
            refused[photo.file] = str(error)
            continue
        if faces := by_prominence(finder.in_photo(image), image):
            crops[photo] = align(image, faces[0].landmarks)
            framings.append(faces[0].landmarks / image.shape[1::-1])
        else:
            missed.append(photo)
    usual = np.median(framings, axis=0) if framings else ALIGNED / SIDE
    for photo in missed:
        image = read_photo(photo.file).image
        crops[photo] = align(image, usual * image.shape[1::-1])
    known = {photo.person for photo in crops if not photo.is_query}
    kept = [photo for photo in crops if photo.person in known]
    if len(known) < 2 or not any(photo.is_query for photo in kept):
        raise FanlightError("The folder needs at least two people, and two photos of one of them")
    people, is_query = np.array([photo.person for photo in kept]), np.array([photo.is_query for photo in kept])
    return Faces([crops[photo] for photo in kept], people, is_query, len(missed), refused)
