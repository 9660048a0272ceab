"""Cut the large expression network down to the size that ships, and teach what is left to answer as the whole did."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from training.loop import load_weights, train
from training.networks import Expression
from training.train_expression import DEVICE, LABELS, UNLABELLED, Batch, answer, held_back_accuracy, on_device

LARGE_WEIGHTS = Path(__file__).parent / "weights/expression-large.npz"
RANKING_BATCHES = 40
SHADED = 8  # one view in so many


def backlit(views: torch.Tensor) -> torch.Tensor:
    """Standardised views with one side in shadow, and half of them between bright edges, as against a glass door."""

    def drawn(low: float, high: float) -> torch.Tensor:
        return torch.empty(len(views), 1, 1, 1, device=DEVICE).uniform_(low, high)

    across = torch.linspace(-1, 1, views.shape[3], device=DEVICE)
    shadow = ((across * drawn(-1, 1).sign() - drawn(-0.3, 0.3)) / drawn(0.2, 0.8) + 0.5).clamp(0, 1)
    levels = (views - views.amin((2, 3), keepdim=True)) * (1 - shadow * drawn(0.3, 0.85))
    levels = torch.where(across.abs() > drawn(0.8, 1.2), drawn(4, 16), levels)
    return (levels - levels.mean((2, 3), keepdim=True)) / (levels.std((2, 3), keepdim=True) + 0.05)


def losses(student: nn.Module, large: nn.Module, batches: Iterator[Batch]) -> dict[str, torch.Tensor]:
    views, labels, cells = next(batches)
    with torch.no_grad():
        wanted, wanted_cells = answer(large, views).split([LABELS, cells.shape[1]], 1)
    views[::SHADED] = backlit(views[::SHADED])  # only for the student, so that it learns that shade is no cover
    logits, covered = answer(student, views).split([LABELS, cells.shape[1]], 1)
    return {
        "large": functional.kl_div(logits.log_softmax(1), wanted.softmax(1), reduction="batchmean"),
        "label": 0.05 * functional.cross_entropy(logits, labels, ignore_index=UNLABELLED),
        "covered": 0.3 * functional.binary_cross_entropy_with_logits(covered, wanted_cells.sigmoid()),
    }


def channels_by_worth(large: Expression, batches: Iterator[Batch]) -> dict[int, torch.Tensor]:
    """Each stage's channels, by how much the loss would change without them, as its gradient estimates.

    Stages differ in width, so the keys are widths. A stage's layers add to each other, and so are cut alike.
    """
    worth = {width: torch.zeros(width, device=DEVICE) for width in Expression.LARGE}
    for _ in range(RANKING_BATCHES):
        views, labels, _ = next(batches)
        large.zero_grad()
        functional.cross_entropy(large(views)[:, :LABELS], labels, ignore_index=UNLABELLED).backward()
        for norm in (each for each in large.modules() if isinstance(each, nn.BatchNorm2d)):
            change = norm.weight * norm.weight.grad + norm.bias * norm.bias.grad
            worth[norm.num_features] += change.detach() ** 2
    return {width: each.argsort(descending=True) for width, each in worth.items()}


def pruned(large: Expression, ranked: dict[int, torch.Tensor]) -> Expression:
    student, weights = Expression(), large.state_dict()
    for name, narrow in student.state_dict().items():
        for axis, (width, kept) in enumerate(zip(weights[name].shape, narrow.shape, strict=True)):
            if kept < width:
                weights[name] = weights[name].index_select(axis, ranked[width][:kept])
    student.load_state_dict(weights)
    return student.to(DEVICE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=50)
    parser.add_argument("--start", type=Path, help="pruned weights to train further")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--workers", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(0)
    file, large = options.work / "expressions.npz", Expression(Expression.LARGE)
    load_weights(large, LARGE_WEIGHTS).to(DEVICE, memory_format=torch.channels_last)
    batches = on_device(file, options.batch, options.workers, for_student=True)
    if options.start:
        student = load_weights(Expression(), options.start).to(DEVICE).train()
    else:
        student = pruned(large, channels_by_worth(large, batches))
    next_losses = partial(losses, student, large, batches)
    train(student, next_losses, options.minutes, options.rate, options.work / "expression.npz")
    print(f"large: {held_back_accuracy([large], file):.1%}; pruned: {held_back_accuracy([student], file):.1%}")


if __name__ == "__main__":
    main()
