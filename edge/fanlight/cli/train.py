"""`train`."""

import io
import sys
from pathlib import Path

import click

from fanlight.cli.labelled import chosen, cropped_option, read_folder, require_libraries
from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import remark, show_table, with_progress


@click.group()
def train() -> None:
    """Fit methods to a site's own labelled photos."""
    require_libraries()


@train.command()
@click.argument("folder", type=ANY_PATH)
@click.option("--method", "names", multiple=True, metavar="NAME", help="May be repeated. [default: all five]")
@cropped_option
@json_option
@with_site
def expressions(site: Site, folder: Path, names: tuple[str, ...], cropped: bool, as_json: bool) -> None:
    """Fit the classical expression methods: wld-hog, pwld, evidence, regions and robust-coding.

    FOLDER holds a folder for each expression. A photo's name starts with its person, as in happy/ann_1.jpg.
    """
    from fanlight.core.labels import LABELS
    from fanlight.core.models import site_file
    from fanlight.expression.classifier import MIN_FACES, learnable
    from fanlight.expression.methods import METHODS

    methods = chosen(names, list(METHODS))
    samples, some_refused = read_folder(folder, cropped)
    faces, labels, people = zip(*((each.face(), each.label, each.person) for each in samples), strict=True)
    rows = []
    for method in with_progress(methods, len(methods), "Training"):
        file = site_file(site.folder, f"expression-{method}")
        _save(file, METHODS[method].fit(faces, labels, people).arrays, site.folder)
        rows.append({"method": method, "file": str(file)})
    if missing := [name for label, name in enumerate(LABELS) if label not in learnable(labels)]:
        remark(f"These had fewer than {MIN_FACES} faces, and will never be the answer: {', '.join(missing)}.")
    show_table(rows, as_json, "")
    if some_refused:
        sys.exit(SOME_REFUSED)


def _save(file: Path, arrays: dict, data_folder: Path) -> None:
    import numpy as np

    from fanlight.core.files import replace_file, writing_to

    with writing_to(file):
        for folder in (data_folder, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    np.savez(content := io.BytesIO(), **arrays)
    replace_file(file, content.getvalue())
