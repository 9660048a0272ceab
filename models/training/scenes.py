"""Training pictures for the detector: portraits pasted into scenes at many sizes."""

import cv2
import numpy as np
from numpy.random import Generator

from training import camera
from training.album import CENTRE, LANDMARKS, SIZE, LabelledPhoto, mirror
from training.views import Albums, log_uniform, place, random_point, subject

SIDE = 192
MIN_FACE, MAX_FACE = 11, 112


def backdrop(albums: Albums, rng: Generator) -> LabelledPhoto:
    kind = rng.random()
    if kind < 0.06:
        wall = cv2.resize(rng.integers(0, 256, (1, 1, 3)).astype(np.uint8), (SIDE, SIDE))
        return LabelledPhoto(camera.shade(wall, rng), np.zeros((0, 7, 2)), np.zeros(0))
    if kind < 0.36:  # close-ups, so that a nose, a hand or a collar is not taken for a face
        photo = albums.draw("lfw", rng) if kind < 0.29 else albums.portrait(rng)
        scale = log_uniform(rng, 0.7, 2.6)
    else:
        photo, scale = albums.draw("scenes", rng), log_uniform(rng, 0.45, 1.8)
    view, _ = place(photo, rng, anchor=random_point(photo, rng), scale=scale, size=(SIDE, SIDE))
    if kind > 0.6:  # most of the scenes are grey
        view.pixels = camera.shade(camera.expose(view.pixels, rng, 0.7), rng)
    return view


def cut_out(photo: LabelledPhoto, warp: np.ndarray, side: int, rng: Generator) -> np.ndarray:
    """How much of each pixel of a placed photo shows: its frame or an oval in it, with a soft or hard edge."""
    width, height = photo.pixels.shape[1::-1]
    if rng.random() < 0.4:
        outline = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    else:
        turns = np.exp(2j * np.pi * np.arange(12) / 12).view(float).reshape(-1, 2)
        outline = np.clip(0.5 + turns * rng.uniform(0.48, 0.64, (12, 1)), 0, 1) * (width, height)
    shown = np.zeros((side, side), np.float32)
    cv2.fillPoly(shown, [(outline @ warp[:, :2].T + warp[:, 2]).astype(np.int32)], (1,))
    softness = 1 + int(rng.random() ** 2 * side / 10)
    return cv2.blur(shown, (softness, softness))


def showing(faces: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """For each face, the share of its landmarks that lie where `shown` is set."""
    x, y = faces[:, LANDMARKS].astype(int).transpose(2, 0, 1)
    inside = (x >= 0) & (y >= 0) & (x < shown.shape[1]) & (y < shown.shape[0])
    return (inside * shown[y * inside, x * inside]).mean(1)


def sticker(albums: Albums, rng: Generator) -> tuple[LabelledPhoto, np.ndarray]:
    """A portrait to paste or, so that a pasted edge gives nothing away, a scrap of something else."""
    height, is_portrait = (
        log_uniform(rng, MIN_FACE, MAX_FACE if rng.random() < 0.6 else 40),
        rng.random() < 0.8,
    )
    if is_portrait:
        photo = albums.portrait(rng)
        scale = height / subject(photo)[1]
    else:
        source = albums.draw("lfw" if rng.random() < 0.5 else "scenes", rng)
        scrap, _ = place(source, rng, anchor=random_point(source, rng) * (1, 1.25), scale=1.0, size=(80, 80))
        photo, scale = scrap, height / 60
    side = int(max(photo.pixels.shape) * scale * 1.1) + 2
    view, warp = place(
        photo,
        rng,
        anchor=np.array(photo.pixels.shape[1::-1]) / 2,
        scale=scale,
        size=(side, side),
        angle=rng.normal(0, 0.13 if rng.random() < 0.85 else 0.35),
        covered=is_portrait and height > 14 and rng.random() < 0.25,
    )
    if rng.random() < 0.45:
        view.pixels = camera.expose(view.pixels, rng, 0.25)
    if rng.random() < 0.25:
        view.pixels = camera.shade(view.pixels, rng)
    if height > 24 and rng.random() < 0.15:
        view.pixels = camera.smear(view.pixels, rng, int(height / 22) + 1)
    return view, cut_out(photo, warp, side, rng)


def paste(scene: LabelledPhoto, view: LabelledPhoto, shown: np.ndarray, rng: Generator) -> None:
    side = len(shown)
    margin = 0 if rng.random() < 0.25 else min(side // 3, 50)
    spots = rng.integers(margin, SIDE - margin, (4, 2))
    if len(scene.faces):  # of a few spots, the one that hides least
        room = np.linalg.norm(spots[:, None] - scene.faces[:, CENTRE], axis=2) - scene.faces[:, SIZE, 1] / 2
        spots = spots[np.argsort(-np.minimum(room.min(1), side / 2), kind="stable")]
    corner = spots[0] - side // 2
    (left, top), (right, bottom) = np.maximum(corner, 0), np.minimum(corner + side, SIDE)
    part = np.s_[top - corner[1] : bottom - corner[1], left - corner[0] : right - corner[0]]
    target = scene.pixels[top:bottom, left:right]
    target[:] = cv2.blendLinear(view.pixels[part], target, shown[part], 1 - shown[part])

    visible = np.concatenate([1 - showing(scene.faces - corner, shown), showing(view.faces, shown)])
    view.faces[:, CENTRE] += corner
    view.faces[:, LANDMARKS] += corner
    faces, scores = np.concatenate([scene.faces, view.faces]), np.concatenate([scene.scores, view.scores])
    scene.faces, scene.scores = faces[visible > 0.1], np.where(visible > 0.55, scores, 0)[visible > 0.1]


def compose(albums: Albums, rng: Generator) -> LabelledPhoto:
    scene = backdrop(albums, rng)
    for _ in range(rng.integers(2, 10) if rng.random() < 0.88 else 0):
        paste(scene, *sticker(albums, rng), rng)
    return scene


def film(scene: LabelledPhoto, rng: Generator) -> LabelledPhoto:
    """One of many ways that a camera might see the scene."""
    pixels, faces = scene.pixels, scene.faces
    if rng.random() < 0.5:
        pixels, faces = cv2.flip(pixels, 1), mirror(faces, SIDE)
    if rng.random() < 0.5:
        pixels = camera.expose(pixels, rng, 0.35)
    if rng.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 1.1))
    return LabelledPhoto(camera.record(pixels, rng), faces, scene.scores)
