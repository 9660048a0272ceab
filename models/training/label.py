"""Label the training photos with YuNet and write one album for each set."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from training import sets
from training.album import CENTRE, LANDMARKS, SIZE, LabelledPhoto, mirror, write_album

MAX_SIDE = {"fairface": 160, "lfw": 250, "cfp": 176, "scenes": 480}
# (scale, mirrored) of each look at a photo. Averaging looks takes out much of YuNet's jitter.
LOOKS = {
    "fairface": [(0.75, False), (0.6, True)],
    "lfw": [(0.85, False), (0.7, True)],
    "cfp": [(0.7, False), (0.55, True)],
    "scenes": [(1.0, False)],
}
MARGIN = 16  # YuNet misses faces that touch the edge


def look(yunet: cv2.FaceDetectorYN, pixels: np.ndarray, scale: float, mirrored: bool) -> tuple[np.ndarray, np.ndarray]:
    small = cv2.resize(pixels[:, ::-1] if mirrored else pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT, value=(100, 100, 100))
    yunet.setInputSize(padded.shape[1::-1])
    rows = yunet.detect(padded)[1]
    rows = np.zeros((0, 15), np.float32) if rows is None else rows
    faces: np.ndarray = rows[:, :14].reshape(-1, 7, 2) / scale
    faces[:, CENTRE] += faces[:, SIZE] / 2 - MARGIN / scale
    faces[:, LANDMARKS] -= MARGIN / scale
    return mirror(faces, pixels.shape[1]) if mirrored else faces, rows[:, 14]


def label(yunet: cv2.FaceDetectorYN, pixels: np.ndarray, looks: list[tuple[float, bool]]) -> LabelledPhoto:
    faces, scores = look(yunet, pixels, *looks[0])
    for scale, mirrored in looks[1:]:
        for face, score in zip(*look(yunet, pixels, scale, mirrored), strict=True):
            same = np.linalg.norm(faces[:, CENTRE] - face[CENTRE], axis=1) < 0.25 * face[SIZE, 1]
            faces[same], scores[same] = (faces[same] + face) / 2, np.maximum(scores[same], score)
            if not same.any():
                faces, scores = np.concatenate([faces, face[None]]), np.append(scores, score)
    order = np.linalg.norm(faces[:, CENTRE] - np.array(pixels.shape[1::-1]) / 2, axis=1).argsort()
    return LabelledPhoto(pixels, faces[order].astype(np.float32), scores[order])


def has_subject(photo: LabelledPhoto) -> bool:
    if not len(photo.faces):
        return False
    face, middle = photo.faces[0], np.array(photo.pixels.shape[1::-1]) / 2
    return bool(photo.scores[0] > 0.55 and np.linalg.norm(face[CENTRE] - middle) < 0.5 * face[SIZE, 1])


def labelled(yunet: cv2.FaceDetectorYN, name: str, files: list[Path]) -> Iterator[LabelledPhoto]:
    for file in files:
        pixels = cv2.imread(str(file))
        scale = min(1.0, MAX_SIDE[name] / max(pixels.shape))
        photo = label(yunet, cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), LOOKS[name])
        if name == "scenes":
            yield photo
        elif has_subject(photo):
            photo.scores[0] = 1.0  # the set itself vouches for this face
            photo.person = {"fairface": file.stem, "lfw": file.parts[-2], "cfp": file.parts[-3]}[name]
            yield photo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("yunet", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", default=list(LOOKS))
    options = parser.parse_args()
    cv2.setNumThreads(1)
    yunet = cv2.FaceDetectorYN.create(str(options.yunet), "", (320, 320), 0.45)
    options.work.mkdir(parents=True, exist_ok=True)
    photos = sets.training_photos(options.sets)
    for name in options.only:
        write_album(options.work / name, labelled(yunet, name, photos[name]))
        print(name, "labelled from", len(photos[name]), "photos", flush=True)


if __name__ == "__main__":
    main()
