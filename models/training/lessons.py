"""Training pictures for the embedder: a clean face for the teacher, and harder views of it for the student."""

import cv2
import numpy as np
from numpy.random import Generator

from fanlight.core.images import warped
from fanlight.harvest.align import ALIGNED, SIDE, similarity
from training import camera
from training.album import LANDMARKS
from training.covers import cover
from training.views import Albums

MARGIN = 8  # round the aligned face, so that a view can shift without showing an edge
WIDE = SIDE + 2 * MARGIN
POINTS = ALIGNED + MARGIN
PIXELS = np.dstack(np.meshgrid(np.arange(WIDE), np.arange(WIDE))).astype(np.float32)


def aligned_faces(albums: Albums, count: int, rng: Generator) -> list[np.ndarray]:
    photos = [albums.portrait(rng) for _ in range(count)]
    faces = [warped(photo.pixels, similarity(photo.faces[0, LANDMARKS], POINTS), WIDE) for photo in photos]
    return [cv2.flip(face, 1) if rng.random() < 0.5 else face for face in faces]


def smooth_noise(rng: Generator, *shape: int) -> np.ndarray:
    return cv2.resize(rng.standard_normal(shape, np.float32), (WIDE, WIDE))


def blended(face: np.ndarray, partner: np.ndarray, rng: Generator) -> np.ndarray:
    """Two faces mixed evenly or in patches, in the first one's light."""
    relit = (partner - partner.mean((0, 1))) * (face.std() / (partner.std() + 1)) + face.mean((0, 1))
    share = rng.random() if rng.random() < 0.5 else 1 / (1 + np.exp(-8 * smooth_noise(rng, 5, 3)[..., None]))
    return np.clip(face + (relit - face) * share, 0, 255).astype(np.uint8)


def new_people(faces: list[np.ndarray], count: int, rng: Generator) -> list[np.ndarray]:
    """The sets hold too few people to learn from, so most faces are blended with one of like pose, and bent."""
    small = [cv2.resize(face[36:112, 24:104], (20, 19), interpolation=cv2.INTER_AREA).mean(2) for face in faces]
    likeness = np.corrcoef([(each - cv2.blur(each, (5, 5))).ravel() for each in small]) - 2 * np.eye(len(faces))
    people = []
    for face, partner in zip(faces[:count], likeness.argmax(1), strict=False):
        if rng.random() < 0.65:
            face = blended(face, faces[partner], rng)
        if rng.random() < 0.7:
            bent = PIXELS + smooth_noise(rng, 7, 7, 2) * np.float32(2 * rng.random())
            face = cv2.remap(face, bent[..., 0], bent[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        people.append(face)
    return people


def clean_view(face: np.ndarray) -> np.ndarray:
    return face[MARGIN:-MARGIN, MARGIN:-MARGIN]


def hard_view(face: np.ndarray, covered: bool, rng: Generator) -> np.ndarray:
    """What a doorway does to a face. A cover also hides landmarks, so the alignment is worse."""
    if covered:
        face = cover(face, POINTS + rng.normal(0, 1, (5, 2)), rng)
    view = warped(face, similarity(POINTS + rng.normal(0, 2.0 if covered else 1.2, (5, 2)), ALIGNED), SIDE)
    if rng.random() < (0.25 if covered else 0.6):
        view = camera.expose(camera.shade(view, rng) if rng.random() < 0.4 else view, rng, 0.25)
    if rng.random() < (0.25 if covered else 0.6):
        scale = rng.uniform(0.33, 0.8)
        small = cv2.resize(cv2.GaussianBlur(view, (0, 0), rng.uniform(0.25, 0.65) / scale), None, fx=scale, fy=scale)
        view = cv2.resize(camera.record(small, rng), (SIDE, SIDE))
    return view
