"""What `search` and `expression` share: a line for each photo, in order, with its faces or its fault."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fanlight.cli.options import SOME_REFUSED
from fanlight.cli.output import emit, say
from fanlight.core.errors import PhotoError

if TYPE_CHECKING:
    import numpy as np

    from fanlight.core.photos import Photo
    from fanlight.core.values import Face

BATCH_PIXELS = 500_000


def _read_ahead(files: Iterable[Path]) -> Iterator[tuple[Path, "Photo | PhotoError"]]:
    """Each file with its photo or its fault. Small ones are read in batches, which keeps the decoder in the cache."""
    from fanlight.core.photos import read_photo

    batch, pixels = list[tuple[Path, "Photo | PhotoError"]](), 0
    for file in files:
        try:
            batch.append((file, photo := read_photo(file)))
            pixels += photo.image[..., 0].size
        except PhotoError as error:
            batch.append((file, error))
            pixels = BATCH_PIXELS  # an error keeps the file's bytes in memory
        if pixels >= BATCH_PIXELS:
            yield from batch
            batch, pixels = [], 0
    yield from batch


def report_faces(
    photos: Iterable[Path],
    faces_in: Callable[["np.ndarray"], Iterable[tuple["Face", dict[str, Any]]]],
    say_face: Callable[[str, dict[str, Any]], None],
    as_json: bool,
) -> None:
    refused = False
    for file, photo in _read_ahead(photos):
        line: dict[str, Any] = {"file": str(file)}
        if isinstance(photo, PhotoError):
            line["error"], refused = str(photo), True
        else:
            line["faces"] = [
                {"box": face.box.within(photo.image).scaled(photo.reduction).rounded()} | found
                for face, found in faces_in(photo.image)
            ]
        if as_json:
            emit(line)
        elif line.get("faces"):
            for face in line["faces"]:
                say_face(f"{file}, face at {face['box']}", face)
        else:
            say(f"{file}: {line.get('error', 'no face was found in it')}")
    if refused:
        sys.exit(SOME_REFUSED)
