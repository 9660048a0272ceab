"""Teach three large networks FER2013's labels, then teach a smaller one to answer as they do."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from fanlight.expression.framing import network_input
from training.expression_views import at_a_door, moved
from training.loop import as_batch, load_weights, train
from training.networks import Embedder, Expression
from training.teacher import Teacher

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LABELS, UNLABELLED = 7, -1
BALANCE = 0.4  # at 0 labels are drawn as often as FER2013 has them, and at 1 equally often
Batch = list[torch.Tensor]  # views, labels, covered cells


class Batches(IterableDataset):
    """Draws batches of training faces.

    The student also gets faces without a label, and blends of two: the teachers can say what those show.
    """

    def __init__(self, file: Path, size: int, for_student: bool) -> None:
        self._data, self._size, self._for_student = dict(np.load(file)), size, for_student

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(worker.seed if (worker := get_worker_info()) else 0)
        odds = np.bincount(self._data["labels"])[self._data["labels"]] ** -BALANCE
        while True:
            pairs = rng.choice(len(odds), (self._size, 2), p=odds / odds.sum())
            views, labels, cells = zip(*(self._example(index, other, rng) for index, other in pairs), strict=True)
            yield [as_batch(list(views)), torch.tensor(labels), torch.from_numpy(np.stack(cells))]

    def _example(self, index: int, other: int, rng: np.random.Generator) -> tuple[np.ndarray, int, np.ndarray]:
        face, label, unlabelled = self._data["faces"][index], self._data["labels"][index], self._data["unlabelled"]
        if self._for_student and rng.random() < 0.2:
            face, label = unlabelled[rng.integers(len(unlabelled))], UNLABELLED
        face = moved(face, rng)
        if self._for_student and rng.random() < 0.35:
            share = rng.uniform(0.1, 0.5)
            face, label = cv2.addWeighted(face, 1 - share, moved(self._data["faces"][other], rng), share, 0), UNLABELLED
        view, cells = at_a_door(face, 0.55, rng)
        return network_input(view), label, cells


def on_device(file: Path, size: int, workers: int, for_student: bool) -> Iterator[Batch]:
    for batch in DataLoader(Batches(file, size, for_student), None, num_workers=workers, pin_memory=DEVICE == "cuda"):
        yield [part.to(DEVICE, non_blocking=True) for part in batch]


class Retaught(nn.Module):
    """A network that tells people apart, given a new head. At twice its size, a FER2013 crop is an aligned face."""

    def __init__(self, trunk: nn.Module, outputs: int, margins: tuple[int, ...]) -> None:
        super().__init__()
        self.trunk, self._margins = trunk.requires_grad_(True), margins
        self.head = nn.Sequential(nn.BatchNorm1d(outputs), nn.Dropout(0.3), nn.Linear(outputs, LABELS))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = functional.pad(functional.interpolate(x, scale_factor=2, mode="bilinear"), self._margins, "replicate")
        return self.head(self.trunk((x * 50 + 125).expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)))


def answer(network: nn.Module, views: torch.Tensor) -> torch.Tensor:
    with torch.autocast(DEVICE, torch.bfloat16):
        return network(views).float()


def teacher_losses(network: nn.Module, batches: Iterator[Batch]) -> dict[str, torch.Tensor]:
    views, labels, _ = next(batches)
    return {"label": functional.cross_entropy(answer(network, views)[:, :LABELS], labels, label_smoothing=0.1)}


def student_losses(student: nn.Module, teachers: list[nn.Module], batches: Iterator[Batch]) -> dict[str, torch.Tensor]:
    views, labels, cells = next(batches)
    with torch.no_grad():
        wanted = torch.stack([answer(teacher, views)[:, :LABELS] for teacher in teachers]).mean(0).softmax(1)
    logits, covered = answer(student, views).split([LABELS, cells.shape[1]], 1)
    misses = functional.binary_cross_entropy_with_logits(covered, cells, reduction="none")
    return {
        "teachers": functional.kl_div(logits.log_softmax(1), wanted, reduction="batchmean"),
        "label": 0.05 * functional.cross_entropy(logits, labels, ignore_index=UNLABELLED),
        # Some photos show real hands and sunglasses, unmarked: it is not pushed to unlearn those that it sees.
        "covered": 0.3 * torch.where(cells > 0, misses, misses.clamp(max=1)).mean(),
    }


@torch.no_grad()
def held_back_accuracy(networks: list[nn.Module], file: Path) -> float:
    data = np.load(file)
    views = as_batch([network_input(face) for face in data["held_faces"]]).to(DEVICE)
    logits = torch.stack([answer(network.eval(), views)[:, :LABELS] for network in networks]).mean(0)
    return float(np.mean(logits.argmax(1).cpu().numpy() == data["held_labels"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("teacher", type=Path, help="the embedder's teacher")
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--batch", type=int, default=512)
    parser.add_argument("--workers", type=int, default=14)
    options = parser.parse_args()
    torch.manual_seed(0)
    file = options.work / "expressions.npz"

    batches = partial(on_device, file, options.batch, options.workers)
    embedder = load_weights(Embedder(), Path(__file__).parent / "weights/embedder.npz")
    rates: dict[nn.Module, float] = {
        Retaught(embedder, 256, (0, 0, 0, 0)): 1.5e-3,
        Retaught(Teacher(options.teacher), 512, (8, 8, 16, 0)): 3e-4,
        Expression(tuple(3 * width for width in Expression.LARGE)): 3e-3,
    }
    for number, (teacher, rate) in enumerate(rates.items()):
        losses = partial(teacher_losses, teacher.to(DEVICE).train(), batches(for_student=False))
        train(teacher, losses, options.minutes / 7, rate, options.work / f"expression-teacher-{number}.npz")
        print(f"teacher {number}: {held_back_accuracy([teacher], file):.1%}", flush=True)
    accuracy = {teacher: held_back_accuracy([teacher], file) for teacher in rates}
    teachers = [teacher for teacher in rates if accuracy[teacher] > max(accuracy.values()) - 0.05]
    print(f"{len(teachers)} teachers: {held_back_accuracy(teachers, file):.1%}", flush=True)
    student = Expression(Expression.LARGE).to(DEVICE)
    losses = partial(student_losses, student, teachers, batches(for_student=True))
    train(student, losses, options.minutes * 4 / 7, 5e-3, options.work / "expression-large.npz")
    print(f"student: {held_back_accuracy([student], file):.1%}")


if __name__ == "__main__":
    main()
