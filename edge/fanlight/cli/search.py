"""`search`."""

import sys
from pathlib import Path
from typing import Any

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import emit, say


@click.command()
@click.argument("photos", nargs=-1, required=True, type=ANY_PATH, metavar="PHOTO...")
@json_option
@with_site
def search(site: Site, photos: tuple[Path, ...], as_json: bool) -> None:
    """Say who is in each photo."""
    from fanlight.core import models
    from fanlight.core.errors import PhotoError
    from fanlight.core.photos import read_photo
    from fanlight.gallery.gallery import Gallery
    from fanlight.harvest.align import align
    from fanlight.harvest.finder import FaceFinder

    with site.open() as store:
        gallery = Gallery(store, site.settings)
    finder, refused = FaceFinder(models.network), False
    for file in photos:
        line: dict[str, Any] = {"file": str(file)}
        try:
            photo = read_photo(file)
        except PhotoError as error:
            line["error"], refused = str(error), True
        else:
            line["faces"] = []
            for face in finder.in_photo(photo.image):
                match = gallery.match(gallery.matcher.probe(align(photo.image, face.landmarks)))
                box = face.box.within(photo.image).scaled(photo.reduction).rounded()
                candidates = [{"person": person, "score": round(score, 4)} for person, score in match.candidates]
                line["faces"].append({"box": box, "person": match.person, "candidates": candidates})
        (emit if as_json else _say_faces)(line)
    if refused:
        sys.exit(SOME_REFUSED)


def _say_faces(line: dict[str, Any]) -> None:
    if not line.get("faces"):
        say(f"{line['file']}: {line.get('error', 'no face was found in it')}")
    for face in line.get("faces", []):
        who = f"{face['person']} (score {face['candidates'][0]['score']:.2f})" if face["person"] else "not recognised"
        say(f"{line['file']}: {who}, at {face['box']}")
