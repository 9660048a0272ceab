"""Train the refiner on faces and on what a trained detector mistakes for them."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from fanlight.harvest.detector import STRIDE, tone
from fanlight.harvest.refiner import CROP_SIDE, FACE_HEIGHT, standardise
from training import camera
from training.album import CENTRE, LANDMARKS, SIZE, LabelledPhoto
from training.loop import as_batch, load_weights, train
from training.networks import Detector, Refiner
from training.scenes import cut_out
from training.views import Albums, log_uniform, place, random_point, subject

FACES, OTHERS = 44, 20  # in a batch
CROP = (CROP_SIDE, CROP_SIDE)
Spot = tuple[LabelledPhoto, np.ndarray, float]  # a photo, and the centre and height of something in it


def is_clear_of_faces(photo: LabelledPhoto, centre: np.ndarray, height: float) -> bool:
    heights = photo.faces[:, SIZE, 1]
    near = np.linalg.norm(photo.faces[:, CENTRE] - centre, axis=1) < 0.5 * np.maximum(heights, height)
    return not (near & (np.abs(np.log(heights / height)) < 0.75)).any()


@torch.no_grad()
def mistakes(detector: torch.nn.Module, photo: LabelledPhoto, rng: Generator) -> list[Spot]:
    scale = log_uniform(rng, 0.6, 1.5)
    pixels = cv2.resize(photo.pixels, None, fx=scale, fy=scale)
    pixels = np.ascontiguousarray(pixels[: len(pixels) // 16 * 16, : pixels.shape[1] // 16 * 16])
    output = detector(as_batch([tone(pixels)]))[0].permute(1, 2, 0).numpy()
    logits, spots = np.ascontiguousarray(output[..., 0]), []
    for row, column in np.argwhere((logits > -1.5) & (logits == cv2.dilate(logits, np.ones((3, 3))))):
        height = 32 * np.exp(output[row, column, 4])
        centre = (np.array([column, row]) + 0.5) * STRIDE + output[row, column, 1:3] * height / 4
        spots.append((photo, centre / scale, height / scale))
    return [spot for spot in spots if is_clear_of_faces(*spot)]


def degrade(view: LabelledPhoto, shown: np.ndarray, albums: Albums, rng: Generator) -> np.ndarray:
    pixels = view.pixels
    if rng.random() < 0.45:
        pixels = camera.expose(pixels, rng, 0.15)
    if rng.random() < 0.3:
        pixels = camera.shade(pixels, rng)
    if rng.random() < 0.45:
        scene = albums.draw("scenes", rng)
        behind, _ = place(scene, rng, anchor=random_point(scene, rng), scale=rng.uniform(0.6, 2), size=CROP)
        pixels = cv2.blendLinear(pixels, behind.pixels, shown, 1 - shown)
    if rng.random() < 0.15:
        pixels = camera.smear(pixels, rng, 3)
    pixels = camera.record(pixels, rng)
    return camera.coarsen(pixels, rng.uniform(0.35, 0.9)) if rng.random() < 0.35 else pixels


def example(spot: Spot, albums: Albums, rng: Generator, covered: bool) -> LabelledPhoto:
    photo, centre, height = spot
    view, warp = place(
        photo,
        rng,
        anchor=centre + rng.normal(0, 0.06 * height, 2),
        scale=FACE_HEIGHT / height * np.exp(rng.normal(0, 0.11)),
        size=CROP,
        angle=rng.normal(0, 0.12 if rng.random() < 0.85 else 0.35),
        covered=covered,
    )
    view.pixels = degrade(view, cut_out(photo, warp, CROP_SIDE, rng), albums, rng)
    return view


def other_spot(mined: list[Spot], albums: Albums, rng: Generator) -> Spot:
    if rng.random() < 0.7:
        return mined[rng.integers(len(mined))]
    while True:
        photo = albums.portrait(rng) if rng.random() < 0.6 else albums.draw("scenes", rng)
        spot = (photo, random_point(photo, rng), log_uniform(rng, 25, 110))
        if is_clear_of_faces(*spot):
            return spot


def target(view: LabelledPhoto) -> np.ndarray:
    face = view.faces[0]
    points = (face[[CENTRE, *range(7)[LANDMARKS]]] - CROP_SIDE / 2) / FACE_HEIGHT * 4
    return np.concatenate([points[0], np.log(face[SIZE] / FACE_HEIGHT), points[1:].ravel()]).astype(np.float32)


def losses(output: torch.Tensor, wanted: torch.Tensor) -> dict[str, torch.Tensor]:
    is_face = (torch.arange(len(output)) < FACES).float()
    errors = functional.smooth_l1_loss(output[:FACES, 1:], wanted, reduction="none", beta=0.02)
    return {
        "face": functional.binary_cross_entropy_with_logits(output[:, 0], is_face) * 0.6,
        "box": errors[:, :4].mean(),
        "landmarks": errors[:, 4:].mean() * 3,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=45)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    albums, rng, network = Albums(options.work), np.random.default_rng(0), Refiner()
    detector = load_weights(Detector(), options.work / "detector.npz")
    searched = albums.photos["scenes"] * 2 + albums.photos["lfw"] + albums.photos["cfp"][::2]
    mined = [spot for photo in searched for spot in mistakes(detector, photo, rng)]
    print(len(mined), "mistakes mined", flush=True)

    def next_losses() -> dict[str, torch.Tensor]:
        portraits = [albums.portrait(rng) for _ in range(FACES)]
        faces = [example((photo, *subject(photo)), albums, rng, rng.random() < 0.28) for photo in portraits]
        others = [example(other_spot(mined, albums, rng), albums, rng, covered=False) for _ in range(OTHERS)]
        with torch.autocast("cpu"):
            features = network.pool(network.trunk(as_batch([standardise(view.pixels) for view in faces + others])))
        # The head stays in full precision: bfloat16 is too coarse for landmarks.
        output = network.head(features.float()).flatten(1)
        return losses(output, torch.from_numpy(np.stack([target(view) for view in faces])))

    train(network, next_losses, options.minutes, 3e-3, options.work / "refiner.npz")


if __name__ == "__main__":
    main()
