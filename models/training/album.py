"""Labelled photos on disk, decoded once and mapped into memory so that trainers share them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# A face is a row of 7 points (box centre, box size, five landmarks); its score is kept beside it.
CENTRE, SIZE, LANDMARKS = 0, 1, slice(2, 7)
MIRRORED = [0, 1, 3, 2, 4, 6, 5]
SURE = 0.7  # below this labeller's score a face is neither taught nor punished


@dataclass
class LabelledPhoto:
    """A training photo, with the faces that were labelled in it."""

    pixels: np.ndarray
    faces: np.ndarray  # N x 7 x 2; in a portrait the subject comes first
    scores: np.ndarray
    person: str = ""


def mirror(faces: np.ndarray, width: int) -> np.ndarray:
    mirrored = faces[:, MIRRORED]
    mirrored[:, CENTRE, 0] = width - mirrored[:, CENTRE, 0]
    mirrored[:, LANDMARKS, 0] = width - mirrored[:, LANDMARKS, 0]
    return mirrored


def write_album(path: Path, photos: Iterable[LabelledPhoto]) -> None:
    shapes, faces, scores, people = [], [], [], []
    with path.with_suffix(".pixels").open("wb") as pixels:
        for photo in photos:
            pixels.write(photo.pixels.tobytes())
            shapes.append(photo.pixels.shape)
            faces.append(photo.faces)
            scores.append(photo.scores)
            people.append(photo.person)
    counts = [len(each) for each in scores]
    np.savez(
        path, shapes=shapes, faces=np.concatenate(faces), scores=np.concatenate(scores), counts=counts, people=people
    )


def read_album(path: Path) -> list[LabelledPhoto]:
    index = np.load(path.with_suffix(".npz"))
    shapes, face_ends = index["shapes"], index["counts"].cumsum()[:-1]
    pixels = np.split(np.asarray(np.memmap(path.with_suffix(".pixels"), mode="r")), shapes.prod(1).cumsum()[:-1])
    rows = zip(
        pixels,
        shapes,
        np.split(index["faces"], face_ends),
        np.split(index["scores"], face_ends),
        index["people"],
        strict=True,
    )
    return [
        LabelledPhoto(flat.reshape(shape), faces, scores, str(person)) for flat, shape, faces, scores, person in rows
    ]
