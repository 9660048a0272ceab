"""Distil the embedder: from a hard view of a face, it learns to give the teacher's embedding of the clean face."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from fanlight.features.fusion import FACE
from training import lessons
from training.loop import as_batch, load_weights, save_weights, train
from training.networks import Embedder
from training.teacher import Teacher
from training.views import Albums

DIMENSIONS = 256
PARTNERS = 64  # at least this many faces are drawn for a batch, so that each finds one of like pose


def as_rgb_batch(pictures: list[np.ndarray]) -> torch.Tensor:
    return as_batch([cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) for picture in pictures])


class Batches(IterableDataset):
    """Clean faces, and two views of each: the teacher costs as much as the student, so its answer is used twice."""

    def __init__(self, work: Path, people: int, covered_share: float) -> None:
        self._work, self._people, self._covered_share = work, people, covered_share

    def __iter__(self) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        albums, rng = Albums(self._work), np.random.default_rng(worker.id if worker else 0)
        while True:
            faces = lessons.new_people(
                lessons.aligned_faces(albums, max(self._people, PARTNERS), rng), self._people, rng
            )
            views = [lessons.hard_view(face, rng.random() < self._covered_share, rng)[FACE] for face in faces * 2]
            yield as_rgb_batch([lessons.clean_view(face) for face in faces]), as_rgb_batch(views)


def principal_axes(embeddings: torch.Tensor) -> dict[str, torch.Tensor]:
    mean = embeddings.mean(0)
    return {"mean": mean, "basis": torch.linalg.svd(embeddings - mean, full_matrices=False).Vh[:DIMENSIONS].T}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("axes", type=Path, help="the reduction of the teacher's output; fitted if the file is absent")
    parser.add_argument("--start", type=Path, help="weights to go on from; their batch norms are kept as they are")
    parser.add_argument("--minutes", type=float, default=25)
    parser.add_argument("--people", type=int, default=512, help="in a batch")
    parser.add_argument("--covered", type=float, default=0.25, help="the share of views with a cover")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--workers", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    teacher = Teacher(options.teacher).to(device, memory_format=torch.channels_last)
    student = (load_weights(Embedder(), options.start) if options.start else Embedder()).to(device)
    batches = iter(
        DataLoader(Batches(options.work, options.people, options.covered), None, num_workers=options.workers)
    )

    def teach(faces: torch.Tensor) -> torch.Tensor:
        with torch.no_grad(), torch.autocast(device, torch.bfloat16):
            return functional.normalize(teacher(faces.to(device).float()).float())

    if not options.axes.exists():
        fitted = principal_axes(torch.cat([teach(next(batches)[0]) for _ in range(60_000 // options.people)]))
        np.savez(options.axes, **{name: value.cpu().numpy() for name, value in fitted.items()})
    axes = {name: torch.from_numpy(value).to(device) for name, value in np.load(options.axes).items()}

    def next_losses() -> dict[str, torch.Tensor]:
        clean, views = next(batches)
        wanted = functional.normalize((teach(clean) - axes["mean"]) @ axes["basis"]).repeat(2, 1)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            output = student(views.to(device).float()).float()
        # The squared distance is what makes the length fall when the face leaves a doubt.
        return {
            "angle": 1 - functional.cosine_similarity(output, wanted).mean(),
            "distance": (output - wanted).square().sum(1).mean() / 2,
        }

    train(student, next_losses, options.minutes, options.rate, options.work / "embedder.npz")
    if options.start:  # a short run forgets a little of clean faces; halfway back keeps most of its gain
        before = load_weights(Embedder(), options.start).to(device)
        with torch.no_grad():
            for weight, earlier in zip(student.parameters(), before.parameters(), strict=True):
                weight.lerp_(earlier, 0.5)
        save_weights(student, options.work / "embedder.npz")


if __name__ == "__main__":
    main()
