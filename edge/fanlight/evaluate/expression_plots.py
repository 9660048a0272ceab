"""Pictures of an expression evaluation."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fanlight.core.labels import LABELS
from fanlight.evaluate.expressions import ExpressionResult
from fanlight.evaluate.occlusions import SHARES, TYPICAL


def _against_covered_share(results: list[ExpressionResult]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for result in results:
        accuracies = [result.accuracy(condition) for condition in ("clean", *SHARES)]
        axes.plot([0, *SHARES.values()], accuracies, ".-", label=result.method)
    axes.set(xlabel="share of the face that is covered, %", ylabel="accuracy, %")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    return figure


def _confusion_matrices(result: ExpressionResult) -> Figure:
    figure = Figure((12, 8))
    grid = figure.subplots(2, 3, sharex=True, sharey=True, gridspec_kw={"left": 0.1, "right": 0.98, "bottom": 0.14})
    for axes, condition in zip(np.ravel(grid), ("clean", *TYPICAL), strict=True):
        counts = result.confusions[condition]
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in zip(*counts.nonzero(), strict=True):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], color=colour, ha="center", va="center", size=8)
        axes.set_title(f"{condition}: {result.accuracy(condition):.1f}%")
        axes.set_xticks(range(len(LABELS)), LABELS, rotation=60)
        axes.set_yticks(range(len(LABELS)), LABELS)
    figure.suptitle(result.method)
    figure.supxlabel("answer")
    figure.supylabel("true label")
    return figure


def save_plots(results: list[ExpressionResult], folder: Path) -> None:
    _against_covered_share(results).savefig(folder / "covered-share.png", dpi=110)
    for result in results:
        _confusion_matrices(result).savefig(folder / f"confusion-{result.method}.png", dpi=90)
