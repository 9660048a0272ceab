"""What `train` and `evaluate` share: their libraries, and a folder of labelled faces."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.output import remark, with_progress
from fanlight.core.errors import FanlightError

if TYPE_CHECKING:
    from fanlight.evaluate.expression_sets import Sample

cropped_option = click.option("--cropped", is_flag=True, help="Each photo is one face, framed as in FER2013.")


def require_libraries() -> None:
    """The playbook leaves these out, since they are large and no door or hub needs them."""
    if not (find_spec("sklearn") and find_spec("matplotlib")):
        raise FanlightError(
            "This needs scikit-learn and matplotlib, which the playbook does not install. "
            "Run it on a computer where Fanlight was installed with `./install` or `pip install .`"
        )


def chosen(names: tuple[str, ...], offered: list[str]) -> list[str]:
    """The methods that --method names, or all."""
    if unknown := [name for name in names if name not in offered]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(offered)}", param_hint="--method")
    return [name for name in offered if name in names or not names]


def read_folder(folder: Path, cropped: bool) -> tuple[list["Sample"], bool]:
    """The faces, and whether some photos were refused."""
    from fanlight.evaluate.expression_sets import list_photos, read_samples, summary

    photos, passed_over = list_photos(folder)
    samples, refused = read_samples(with_progress(photos, len(photos), "Finding faces"), cropped)
    for path in passed_over:
        remark(f"Passed over {path}: its name gives no expression")
    for file, reason in refused.items():
        remark(f"Refused {file}: {reason}")
    remark(summary(samples))
    return samples, bool(refused)
