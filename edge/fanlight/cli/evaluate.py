"""`evaluate`."""

import sys
from pathlib import Path

import click

from fanlight.cli.labelled import chosen, cropped_option, read_folder, require_libraries
from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import remark, show_table, with_progress


@click.group()
def evaluate() -> None:
    """Measure the methods on labelled photos."""
    require_libraries()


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


@evaluate.command()
@click.argument("folder", type=ANY_PATH)
@click.option("--method", "names", multiple=True, metavar="NAME", help="May be repeated. [default: all]")
@cropped_option
@click.option("--folds", type=click.IntRange(2), help="Each keeps a person on one side. [default: 10]")
@click.option("--leave-one-out", is_flag=True, help="A fold for each photo, so its person is on both sides.")
@click.option("--installed", is_flag=True, help="Fit nothing: score the shipped classifiers, or the site's own.")
@click.option(
    "--out", type=ANY_PATH, default="expression-report", show_default=True, metavar="DIR", help="For the plots."
)
@json_option
@with_site
def expressions(
    site: Site,
    folder: Path,
    names: tuple[str, ...],
    cropped: bool,
    folds: int | None,
    leave_one_out: bool,
    installed: bool,
    out: Path,
    as_json: bool,
) -> None:
    """Compare the expression methods on bare and covered faces.

    FOLDER holds a folder for each expression. A photo's name starts with its person, as in happy/ann_1.jpg.
    """
    from fanlight.core.files import writing_to
    from fanlight.evaluate import expression_plots
    from fanlight.evaluate import expressions as protocol

    if bool(folds) + leave_one_out + installed > 1:
        raise click.UsageError("Give only one of --folds, --leave-one-out and --installed")
    offered = protocol.installed(site.folder) if installed else protocol.learners()
    methods = {name: offered[name] for name in chosen(names, list(offered))}
    samples, some_refused = read_folder(folder, cropped)
    if installed:
        splits = protocol.all_at_once(samples)
    else:
        splits = protocol.folds_by_photo(samples) if leave_one_out else protocol.folds_by_person(samples, folds or 10)
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    results = protocol.evaluate(samples, methods, with_progress(splits, len(splits), "Scoring"))
    show_table((result.figures() for result in results), as_json, "")
    with writing_to(out):
        expression_plots.save_plots(results, out)
    remark(f"The plots are in {out}.")
    if some_refused:
        sys.exit(SOME_REFUSED)
