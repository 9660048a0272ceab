"""Train the detector on pasted scenes."""

import argparse
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from fanlight.harvest.detector import STRIDE, tone
from training import scenes
from training.album import CENTRE, LANDMARKS, SIZE, SURE, LabelledPhoto
from training.loop import as_batch, train
from training.networks import Detector
from training.views import Albums

BATCH = 16
# Pasting a scene costs more than learning from it, so each is filmed about three times from a pool.
POOL, FRESH = 1500, 5
CELLS = scenes.SIDE // STRIDE
CELL_CENTRES = (np.stack(np.meshgrid(np.arange(CELLS), np.arange(CELLS)), axis=-1).reshape(-1, 2) + 0.5) * STRIDE


def targets(scene: LabelledPhoto) -> np.ndarray:
    """For each cell: the weight of its logit, whether it is a face, and the 14 numbers of that face."""
    wanted = np.zeros((CELLS * CELLS, 16), np.float32)
    wanted[:, 0] = 1
    for index in np.argsort(-scene.faces[:, SIZE, 1]):  # small faces last, so that they keep their few cells
        face = scene.faces[index]
        height, distances = face[SIZE, 1], np.linalg.norm(CELL_CENTRES - face[CENTRE], axis=1)
        in_range = scenes.MIN_FACE - 1 < height < scenes.MAX_FACE * 1.1
        wanted[(distances < max(0.3 * height, 9)) & (wanted[:, 1] == 0), 0] = 0
        if scene.scores[index] < SURE or not in_range or distances.min() > STRIDE:
            continue
        near = distances <= max(0.14 * height, 5, distances.min())
        wanted[near, 0], wanted[near, 1] = near.sum() ** -0.75, 1
        wanted[near, 2:4] = (face[CENTRE] - CELL_CENTRES[near]) / height * 4
        wanted[near, 4:6] = np.log(face[SIZE] / 32)
        wanted[near, 6:] = ((face[LANDMARKS] - face[CENTRE]) / height * 4).ravel()
    return wanted


def losses(output: torch.Tensor, wanted: torch.Tensor) -> dict[str, torch.Tensor]:
    output = output.float().permute(0, 2, 3, 1).reshape(-1, 15)
    weight, is_face = wanted[:, 0], wanted[:, 1]
    entropy = functional.binary_cross_entropy_with_logits(output[:, 0], is_face, reduction="none")
    focus = torch.where(is_face > 0, 1, output[:, 0].sigmoid().detach() * 0.7 + 0.02)
    faces = is_face > 0
    errors = functional.smooth_l1_loss(output[faces, 1:], wanted[faces, 2:], reduction="none", beta=0.05)
    total = weight[faces].sum() + 1
    return {
        "face": (entropy * focus * weight).sum() / total,
        "box": (errors[:, :4].mean(1) * weight[faces]).sum() / total * 2.5,
        "landmarks": (errors[:, 4:].mean(1) * weight[faces]).sum() / total,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=85)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    albums, rng, network = Albums(options.work), np.random.default_rng(0), Detector()
    torch.nn.init.constant_(network.head.bias[:1], -4)
    pool = deque((scenes.compose(albums, rng) for _ in range(POOL)), maxlen=POOL)

    def next_losses() -> dict[str, torch.Tensor]:
        pool.extend(scenes.compose(albums, rng) for _ in range(FRESH))
        batch = [scenes.film(pool[index], rng) for index in rng.integers(POOL, size=BATCH)]
        with torch.autocast("cpu"):
            output = network(as_batch([tone(scene.pixels) for scene in batch]))
        return losses(output, torch.from_numpy(np.concatenate([targets(scene) for scene in batch])))

    train(network, next_losses, options.minutes, 4e-3, options.work / "detector.npz")


if __name__ == "__main__":
    main()
