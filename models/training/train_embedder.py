"""Distil the embedder: from a hard view of a face, it learns to give the teacher's embedding of the clean face."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import embedder_views
from training.loop import load_weights, train
from training.networks import Embedder
from training.teacher import Teacher
from training.views import Albums

DIMENSIONS = 256
VIEWS = 2  # of each person: the teacher costs half as much as the student, so its answer is used twice
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def on_device(pictures: np.ndarray) -> Tensor:
    """BGR pictures, with or without opacity, as RGB planes."""
    return torch.from_numpy(pictures).to(DEVICE).movedim(3, 1)[:, [2, 1, 0, 3][: pictures.shape[3]]].contiguous()


def as_input(pictures: Tensor) -> Tensor:
    return (pictures * 255).contiguous(memory_format=torch.channels_last)


def principal_axes(embeddings: Tensor) -> dict[str, Tensor]:
    mean = embeddings.mean(0)
    return {"mean": mean, "basis": torch.linalg.svd(embeddings - mean, full_matrices=False).Vh[:DIMENSIONS].T}


def distil(faces: Tensor, chances: Tensor, options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    teacher = Teacher(options.teacher).to(DEVICE, memory_format=torch.channels_last)
    student = (load_weights(Embedder(), options.start) if options.start else Embedder()).to(DEVICE).train()
    things = on_device(embedder_views.drawn_covers())
    compiled = torch.compile(disable=options.eager)
    new_people, hard_views = compiled(embedder_views.new_people), compiled(embedder_views.hard_views)

    def draw_people() -> Tensor:
        return new_people(faces[torch.multinomial(chances, options.people, replacement=True)] / 255)

    @compiled
    def teach(people: Tensor) -> Tensor:
        with torch.autocast(DEVICE, torch.float16, enabled=DEVICE == "cuda"):
            return functional.normalize(teacher(as_input(people)).float())

    if not options.axes.exists():
        fitted = principal_axes(torch.cat([teach(draw_people()) for _ in range(60_000 // options.people)]))
        np.savez(options.axes, **{name: value.cpu().numpy() for name, value in fitted.items()})
    axes = {name: torch.from_numpy(value).to(DEVICE) for name, value in np.load(options.axes).items()}

    @compiled
    def losses(views: Tensor, wanted: Tensor) -> dict[str, Tensor]:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            output = student(as_input(views)).float()
        # The squared distance is what makes the length fall when the face leaves a doubt.
        return {
            "angle": 1 - functional.cosine_similarity(output, wanted).mean(),
            "distance": (output - wanted).square().sum(1).mean() / 2,
        }

    def next_losses() -> dict[str, Tensor]:
        people = draw_people()
        wanted = functional.normalize((teach(people) - axes["mean"]) @ axes["basis"])
        laid = things[torch.randint(len(things), (VIEWS * len(people),), device=DEVICE)] / 255
        views = hard_views(people.repeat(VIEWS, 1, 1, 1), laid, options.covered)
        return losses(views, wanted.repeat(VIEWS, 1))

    train(student, next_losses, options.minutes, options.rate, options.work / "embedder.npz")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("axes", type=Path, help="the reduction of the teacher's output; fitted if the file is absent")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--minutes", type=float, default=25)
    parser.add_argument("--people", type=int, default=512, help="in a batch")
    parser.add_argument("--covered", type=float, default=0.4, help="the share of views with a cover")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--eager", action="store_true", help="do without torch.compile")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    faces, chances = embedder_views.aligned_faces(Albums(options.work))
    distil(on_device(faces), torch.from_numpy(chances).to(DEVICE), options)


if __name__ == "__main__":
    main()
