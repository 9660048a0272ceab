"""`expression`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fanlight.cli.faces import report_faces
from fanlight.cli.labelled import cropped_option
from fanlight.cli.options import ANY_PATH, Site, json_option, with_site
from fanlight.cli.output import say
from fanlight.core.errors import FanlightError
from fanlight.core.labels import LABELS, METHOD_NAMES

if TYPE_CHECKING:
    import numpy as np

    from fanlight.core.values import Face
    from fanlight.expression.reader import Reading


@click.command(short_help="Say which expression each face shows.")
@click.argument("photos", nargs=-1, required=True, type=ANY_PATH, metavar="PHOTO...")
@cropped_option
@click.option("--method", type=click.Choice(METHOD_NAMES), help="[default: the setting expressions.method]")
@json_option
@with_site
def expression(site: Site, photos: tuple[Path, ...], cropped: bool, method: str | None, as_json: bool) -> None:
    """Say which expression each face shows, and which parts of it are covered."""
    import cv2

    from fanlight.agent.expressions import site_reader
    from fanlight.core import models
    from fanlight.expression.framing import whole_crop
    from fanlight.harvest.finder import FaceFinder

    if not site.settings.expressions.enabled:
        raise FanlightError("Expressions are off at this site: the setting expressions.enabled is false")
    reader = site_reader(site.folder, method or site.settings.expressions.method)
    finder = FaceFinder(models.network)

    def faces_in(image: "np.ndarray") -> Iterator[tuple["Face", dict[str, Any]]]:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        for face in [whole_crop(grey)] if cropped else finder.in_photo(image, steady=False):
            yield face, _described(reader.read(grey, face.landmarks))

    report_faces(photos, faces_in, _say_face, as_json)


def _described(reading: "Reading") -> dict[str, Any]:
    return {
        "label": reading.label,
        "probabilities": dict(zip(LABELS, reading.probabilities.round(6).tolist(), strict=True)),
        "occluded": list(reading.covered),
        "sure": reading.expression is not None,
    }


def _say_face(place: str, face: dict[str, Any]) -> None:
    likeliest = f"{face['label']} ({face['probabilities'][face['label']]:.0%})"
    covered = f"; covered: {', '.join(face['occluded'])}" if face["occluded"] else ""
    say(f"{place}: {'' if face['sure'] else 'unsure, perhaps '}{likeliest}{covered}")
