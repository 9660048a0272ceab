"""`search`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fanlight.cli.faces import report_faces
from fanlight.cli.options import ANY_PATH, Site, json_option, with_site
from fanlight.cli.output import say

if TYPE_CHECKING:
    import numpy as np

    from fanlight.core.values import Face

# From a photo to each of its faces, with what is printed of it.
LookUp = Callable[["np.ndarray"], Iterator[tuple["Face", dict[str, Any]]]]


@click.command(short_help="Say who is in each photo.")
@click.argument("photos", nargs=-1, required=True, type=ANY_PATH, metavar="PHOTO...")
@click.option(
    "--in", "data_set", type=ANY_PATH, metavar="DIR", help="Search what `harvest` collected, not the gallery."
)
@click.option("--top", type=click.IntRange(1, 500), default=20, show_default=True, help="With --in: faces to retrieve.")
@click.option(
    "--sheets", type=ANY_PATH, metavar="DIR", help="With --in: where contact sheets go. [default: DIR/sheets]"
)
@json_option
@with_site
def search(
    site: Site, photos: tuple[Path, ...], data_set: Path | None, top: int, sheets: Path | None, as_json: bool
) -> None:
    """Say who is in each photo, or retrieve similar faces from a data set."""
    if sheets and not data_set:
        raise click.UsageError("--sheets needs --in.")
    look_up = _in_data_set(site, data_set, top, sheets or data_set / "sheets") if data_set else _in_gallery(site)
    report_faces(photos, look_up, _say_face, as_json)


def _in_gallery(site: Site) -> LookUp:
    from fanlight.gallery import reasons
    from fanlight.gallery.gallery import Gallery

    with site.open() as store:
        gallery = Gallery(store, site.settings)

    def look_up(image: "np.ndarray") -> Iterator[tuple["Face", dict[str, Any]]]:
        for found in gallery.search(image):
            candidates = [{"person": person, "score": round(score, 4)} for person, score in found.match.candidates]
            yield found.face, {"person": found.match.person, "candidates": candidates} | reasons.as_json(found.match)

    return look_up


def _in_data_set(site: Site, folder: Path, top: int, sheets: Path) -> LookUp:
    from itertools import count

    from fanlight.core import models
    from fanlight.core.files import new_file, writing_to
    from fanlight.core.images import to_jpeg
    from fanlight.gallery.collection import Collection
    from fanlight.gallery.matchers import MATCHERS
    from fanlight.harvest.align import align
    from fanlight.harvest.finder import FaceFinder

    collection = Collection(folder, MATCHERS[site.settings.matcher]())
    with writing_to(sheets):
        sheets.mkdir(mode=0o700, parents=True, exist_ok=True)
    unused = (path for number in count(1) if not (path := sheets / f"sheet-{number:04}.jpg").exists())

    def look_up(image: "np.ndarray") -> Iterator[tuple["Face", dict[str, Any]]]:
        for face in FaceFinder(models.network).in_photo(image):
            found = collection.similar(crop := align(image, face.landmarks), top)
            with new_file(sheet := next(unused)) as file:
                file.write(to_jpeg(collection.contact_sheet(crop, found), 90))
            similar = [{"file": str(folder / file), "score": round(score, 4)} for file, score in found]
            yield face, {"similar": similar, "sheet": str(sheet)}

    return look_up


def _say_face(place: str, face: dict[str, Any]) -> None:
    if "sheet" in face:
        say(f"{place}: contact sheet {face['sheet']}")
    elif face["person"]:
        say(f"{place}: {face['person']} (score {face['candidates'][0]['score']:.2f})")
    else:
        say(f"{place}: not recognised. {face['why']}")
    for each in face.get("similar", []):
        say(f"  {each['score']:.2f}  {each['file']}")
