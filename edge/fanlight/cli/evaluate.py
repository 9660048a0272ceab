"""`evaluate`."""

import sys
from pathlib import Path

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, json_option
from fanlight.cli.output import remark, show_table, with_progress


@click.group()
def evaluate() -> None:
    """Measure the methods on labelled photos."""


@evaluate.command()
@click.argument("folder", type=ANY_PATH)
@click.option(
    "--out", type=ANY_PATH, default="retrieval-report", show_default=True, metavar="DIR", help="For the plots."
)
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Faces retrieved for each query.")
@json_option
def retrieval(folder: Path, out: Path, top: int, as_json: bool) -> None:
    """Compare the descriptors and the searches.

    FOLDER holds a folder for each person, or files named PERSON_1.jpg, or gallery/ and probes/.
    """
    from fanlight.core.files import writing_to
    from fanlight.evaluate import faces, plots, retrieval

    photos = faces.split(folder)
    read = faces.read_faces(with_progress(photos, len(photos), "Finding faces"))
    for file, reason in read.refused.items():
        remark(f"Refused {file}: {reason}")
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    queries = int(read.is_query.sum())
    remark(f"Queries: {queries}. Faces searched: {len(read.crops) - queries}. Cut without a face found: {read.framed}.")
    results = list(with_progress(retrieval.evaluate(read, top), retrieval.RESULTS, "Searching"))
    show_table((result.figures() for result in results), as_json, "")
    with writing_to(out):
        plots.save_plots(results, out)
    remark(f"The plots are in {out}.")
    if read.refused:
        sys.exit(SOME_REFUSED)
