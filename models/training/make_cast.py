"""Make the demo's cast: people who do not exist, each a morph of several FairFace portraits."""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np

from fanlight.core.images import resized, warped
from fanlight.demo.cast import FACE_POINTS, FACE_SIDE, FOLDER
from fanlight.gallery.matchers import Default
from fanlight.harvest.align import align, similarity
from fanlight.harvest.quality import contrast_and_sharpness, frontality
from training.album import LANDMARKS, LabelledPhoto, read_album

PARENTS = 6
MAX_LIKE_PARENT, MAX_LIKE_EACH_OTHER = 0.62, 0.24  # cosines of the default matcher
ROLES = {  # FairFace's own labels
    "amber": ("Black", "Female", "20-29"),
    "blue": ("White", "Male", "30-39"),
    "coral": ("East Asian", "Female", "20-29"),
    "green": ("Indian", "Male", "30-39"),
    "grey": ("Middle Eastern", "Male", "50-59"),
    "olive": ("Black", "Male", "30-39"),
    "plum": ("White", "Female", "40-49"),
    "teal": ("Southeast Asian", "Male", "20-29"),
}


def is_fit(photo: LabelledPhoto) -> bool:
    """Whether a portrait faces the camera, and is sharp, evenly lit and in colour."""
    if frontality(photo.faces[0, LANDMARKS]) < 0.95:
        return False
    crop = align(photo.pixels, photo.faces[0, LANDMARKS])
    cheeks = crop[60:85, 28:84].astype(float)
    blue, _, red = cheeks.mean((0, 1))
    lopsided = abs(cheeks[:, :20].mean() - cheeks[:, -20:].mean())
    return contrast_and_sharpness(crop)[1] > 0.75 and lopsided < 20 and red > 100 and 1.3 < red / blue < 2.1


def families(faces: list[np.ndarray]) -> np.ndarray:
    """For each face, the indices of those with the most similar pose and light; the closest group first."""
    small = np.stack([resized(face[20:-12, 32:-32], (20, 24)).mean(2).ravel() for face in faces])
    likeness = np.corrcoef(small)
    groups = np.argsort(-likeness)[:, :PARENTS]
    return groups[np.argsort(-np.take_along_axis(likeness, groups, axis=1).sum(1))]


def morph(faces: list[np.ndarray]) -> np.ndarray:
    """Bend each face to the group's mean by optical flow, so that their average is sharp."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setPatchSize(20)
    grid = np.dstack(np.meshgrid(np.arange(FACE_SIDE), np.arange(FACE_SIDE))).astype(np.float32)
    evened = cv2.createCLAHE(2, (3, 3))
    mean = np.mean(faces, axis=0).astype(np.uint8)
    for _ in range(3):
        target, *greys = (evened.apply(cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)) for face in (mean, *faces))
        bends = [grid + cv2.GaussianBlur(flow.calc(target, grey, None), (0, 0), 4) for grey in greys]  # type: ignore[call-overload]
        bent = [
            cv2.remap(face, bend[..., 0], bend[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
            for face, bend in zip(faces, bends, strict=True)
        ]  # type: ignore[call-overload]
        mean = np.mean(bent, axis=0).astype(np.uint8)
    return cv2.addWeighted(mean, 1.7, cv2.GaussianBlur(mean, (0, 0), 1.5), -0.7, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("labels", type=Path, help="FairFace's fairface_label_train.csv")
    options = parser.parse_args()
    with options.labels.open() as rows:
        kinds = {Path(row["file"]).stem: (row["race"], row["gender"], row["age"]) for row in csv.DictReader(rows)}
    album, matcher = read_album(options.work / "fairface"), Default()
    made, credits = list[np.ndarray](), []

    def vector(face: np.ndarray) -> np.ndarray:
        return matcher.probe(align(face, FACE_POINTS)).vector

    for role, kind in ROLES.items():
        pool = [photo for photo in album if kinds[photo.person] == kind and is_fit(photo)]
        faces = [warped(each.pixels, similarity(each.faces[0, LANDMARKS], FACE_POINTS), FACE_SIDE) for each in pool]
        for family in families(faces):
            child = vector(face := morph([faces[index] for index in family]))
            is_new = all(child @ vector(faces[index]) < MAX_LIKE_PARENT for index in family)
            if is_new and all(child @ other < MAX_LIKE_EACH_OTHER for other in made):
                break
        else:
            raise SystemExit(f"No morph for {role} is unlike both its parents and the rest of the cast")
        made.append(child)
        cv2.imwrite(str(FOLDER / f"{role}.jpg"), face, [cv2.IMWRITE_JPEG_QUALITY, 92])
        credits.append(f"| {role} | {', '.join(sorted((pool[index].person for index in family), key=int))} |")
    print("\n".join(credits))


if __name__ == "__main__":
    main()
