"""What `search` and `expression` share: a line for each photo, in order, with its faces or its fault."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fanlight.cli.options import SOME_REFUSED
from fanlight.cli.output import emit, say
from fanlight.core.errors import PhotoError

if TYPE_CHECKING:
    import numpy as np

    from fanlight.core.values import Face


def report_faces(
    photos: Iterable[Path],
    faces_in: Callable[["np.ndarray"], Iterable[tuple["Face", dict[str, Any]]]],
    say_face: Callable[[str, dict[str, Any]], None],
    as_json: bool,
) -> None:
    from fanlight.core.photos import read_photo

    refused = False
    for file in photos:
        line: dict[str, Any] = {"file": str(file)}
        try:
            photo = read_photo(file)
        except PhotoError as error:
            line["error"], refused = str(error), True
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
