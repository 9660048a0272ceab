"""Pictures of a retrieval evaluation."""

from pathlib import Path
from typing import get_args

import numpy as np
from matplotlib.figure import Figure

from fanlight.evaluate.retrieval import Result
from fanlight.gallery.index import Way

WAYS = get_args(Way)


def _precision_against_recall(results: list[Result], descriptors: list[str]) -> Figure:
    figure = Figure((12, 4), layout="constrained")
    for axes, way in zip(figure.subplots(1, len(WAYS), sharex=True, sharey=True), WAYS, strict=True):
        for result in (result for result in results if result.search == way):
            style, label = (".-", result.descriptor) if result.light_compensation else (":", None)
            colour = f"C{descriptors.index(result.descriptor)}"
            axes.plot(result.recalls, result.precisions, style, color=colour, label=label)
        axes.set(title=f"{way} search", xlabel="recall, %", ylabel="precision, %")
        axes.grid(alpha=0.3)
    figure.legend(
        handles=axes.get_legend_handles_labels()[0],
        title="dotted: without light\ncompensation",
        loc="outside right upper",
    )
    return figure


def _searches(results: list[Result], descriptors: list[str]) -> Figure:
    figure = Figure((12, 4), layout="constrained")
    accuracy, speed = figure.subplots(1, 2)
    for offset, way in enumerate(WAYS, -1):
        chosen = [result for result in results if result.search == way and result.light_compensation]
        places = np.arange(len(chosen)) + offset * 0.27
        accuracy.bar(places, [result.precisions[0] for result in chosen], 0.27, label=way)
        speed.bar(places, [result.search_ms for result in chosen], 0.27)
    for axes, label in ((accuracy, "rank-1, %"), (speed, "milliseconds for one search")):
        axes.set(ylabel=label, xticks=range(len(descriptors)), xticklabels=descriptors)
    figure.legend(loc="outside right upper")
    return figure


def save_plots(results: list[Result], folder: Path) -> None:
    descriptors = list(dict.fromkeys(result.descriptor for result in results))
    _precision_against_recall(results, descriptors).savefig(folder / "precision-recall.png", dpi=110)
    _searches(results, descriptors).savefig(folder / "searches.png", dpi=110)
