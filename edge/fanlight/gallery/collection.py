"""Searches a harvested data set for faces like a given one."""

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fanlight.core.errors import FanlightError, PhotoError
from fanlight.core.images import resized
from fanlight.core.photos import read_photo
from fanlight.gallery.matchers import Matcher
from fanlight.harvest.align import SIDE

MANIFEST = "manifest.csv"
VECTORS = "vectors.npz"
SHEET_COLUMNS, CAPTION = 7, 34


class Found(NamedTuple):
    """A face of the data set that is like the query."""

    file: str  # within the data set's folder
    score: float


def face_file(track: int, frame: int) -> str:
    return f"track-{track:04}/frame-{frame:06}.jpg"


class Collection:
    """A harvested data set, with a vector for each face to search by."""

    def __init__(self, folder: Path, matcher: Matcher) -> None:
        if not (folder / MANIFEST).is_file():
            raise FanlightError(f"{folder} holds no {MANIFEST}; make a data set with `fanlight harvest`")
        self._folder, self._matcher = folder, matcher
        # The files, not the manifest, say what is there: people prune a data set by deleting and moving them.
        self._files = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/frame-*.jpg"))
        self._vectors = self._describe()

    def _crop(self, file: str) -> np.ndarray:
        try:
            return resized(read_photo(self._folder / file).image, (SIDE, SIDE))
        except PhotoError as error:
            raise FanlightError(f"Cannot use {self._folder / file}: {error}") from error

    def _describe(self) -> np.ndarray:
        """The faces' vectors. They are kept beside the faces, so that only the first search is slow."""
        keys = [f"{self._matcher.version} {file} {(self._folder / file).lstat().st_mtime_ns}" for file in self._files]
        known = {}
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(self._folder / VECTORS) as kept:
            known = dict(zip(kept["keys"].tolist(), kept["vectors"], strict=True))
        pairs = zip(keys, self._files, strict=True)
        vectors = np.array(
            [known[key] if key in known else self._matcher.probe(self._crop(file)).vector for key, file in pairs]
        )
        if list(known) != keys:
            with suppress(OSError):  # a read-only data set is only slower
                (self._folder / VECTORS).touch(0o600)
                np.savez(self._folder / VECTORS, keys=keys, vectors=vectors)
        return vectors

    def similar(self, crop: np.ndarray, count: int) -> list[Found]:
        scores = self._vectors @ self._matcher.probe(crop).vector if self._files else np.zeros(0)
        return [Found(self._files[row], float(scores[row])) for row in np.argsort(-scores)[:count]]

    def contact_sheet(self, query: np.ndarray, found: list[Found]) -> np.ndarray:
        """The query, then its matches with their scores, in reading order."""
        tiles = [_tile(query, "query", "")]
        tiles += [_tile(self._crop(file), f"{score:.2f}", Path(file).parent.name) for file, score in found]
        tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % SHEET_COLUMNS)
        return np.vstack([np.hstack(tiles[at : at + SHEET_COLUMNS]) for at in range(0, len(tiles), SHEET_COLUMNS)])


def _tile(crop: np.ndarray, *captions: str) -> np.ndarray:
    tile = cv2.copyMakeBorder(crop, 4, CAPTION, 4, 4, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    for line, caption in enumerate(captions):
        cv2.putText(
            tile, caption, (4, SIDE + 18 + 14 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (0, 0, 0), 1, cv2.LINE_AA
        )
    return tile
