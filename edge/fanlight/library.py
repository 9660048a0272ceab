"""Fanlight for other Python programs: enrol, search, and get passages from frames."""

import datetime
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from fanlight.agent.doorway import Doorway
from fanlight.agent.expressions import site_reader
from fanlight.core.errors import PhotoError
from fanlight.core.photos import decode_photo, read_bytes
from fanlight.core.settings import Settings
from fanlight.core.settings_sources import data_folder, load_settings
from fanlight.core.text import checked_text
from fanlight.core.values import Passage
from fanlight.gallery import consent as rules
from fanlight.gallery import erasure
from fanlight.gallery.enrolment import Enroller
from fanlight.gallery.folders import Entry
from fanlight.gallery.gallery import Gallery, SearchResult
from fanlight.store import upkeep
from fanlight.store.database import Store

PhotoFile = str | os.PathLike[str] | bytes  # a path, or a file's content


class FaceGallery:
    """The people of one data folder, for the thread that opened it. It sees what other processes change."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings, self._store = settings, Store(folder, url=settings.hub.database)
        erasure.delete_withdrawn_faces(self._store)
        self._gallery = Gallery(self._store, settings)
        self._enroller: Enroller | None = None

    def enrol(
        self,
        person: str,
        photo: PhotoFile,
        *,
        consent: str,
        name: str | None = None,
        expires: datetime.date | None = None,
    ) -> list[str]:
        """Add a photo of the person with this id, who agreed as `consent` says. Returns any warnings about it."""
        new = rules.NewPerson(
            checked_text(person, "The id"),
            rules.checked_words(consent),
            name and checked_text(name, "The name"),
            expires,
        )
        rules.require_not_barred(self._store, new.id)
        self._enroller = self._enroller or Enroller(self._store, self._settings)
        (outcome,) = self._enroller.enrol([Entry(Path(), content=_content(photo))], lambda _: new)
        if outcome.error:
            raise PhotoError(outcome.error)
        return outcome.warnings

    def withdraw(self, person: str) -> None:
        """Stop naming someone, as `fanlight people withdraw` does."""
        rules.withdraw(self._store, person)
        self._enroller = None  # it holds their templates

    def erase(self, person: str) -> None:
        """Erase someone for good, as `fanlight people erase` does."""
        erasure.erase(self._store, [person])
        upkeep.scrub_if_due(self._store)
        self._enroller = None

    def search(self, photo: PhotoFile | np.ndarray) -> list[SearchResult]:
        """Who is in a photo or a BGR image, from the largest face down. Boxes are in the upright photo's pixels."""
        self._gallery.refresh(self._store)
        if isinstance(photo, np.ndarray):
            return self._gallery.search(_checked_image(photo))
        decoded = decode_photo(_content(photo))
        return [_enlarged(found, decoded.reduction) for found in self._gallery.search(decoded.image)]

    def passages(self, frames: Iterable[tuple[float, np.ndarray]]) -> Iterator[Passage]:
        """One passage for each walk in these frames, each a time in seconds and a BGR image. Nothing is stored."""
        settings, next_look = self._settings, -np.inf
        reader = site_reader(self._store.folder, settings.expressions.method) if settings.expressions.enabled else None
        doorway = Doorway(self._gallery, settings, reader)
        for number, (time, image) in enumerate(frames):
            if time >= next_look:
                next_look = max(next_look, time - 0.5 / settings.looks_per_second) + 1 / settings.looks_per_second
                self._gallery.refresh(self._store)
                yield from doorway.look(_checked_image(image), number, time)
        yield from doorway.finish()

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_gallery(folder: str | os.PathLike[str] | None = None) -> FaceGallery:
    """Open a data folder with its settings, or make one. The default is the command's."""
    path = data_folder(None if folder is None else Path(folder))
    return FaceGallery(path, load_settings(path))


def _checked_image(image: np.ndarray) -> np.ndarray:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise PhotoError("an image must be an array of height x width x 3 bytes, in the order blue, green, red")
    return image


def _content(photo: PhotoFile) -> bytes:
    return photo if isinstance(photo, bytes) else read_bytes(Path(photo))


def _enlarged(found: SearchResult, factor: float) -> SearchResult:
    face = replace(found.face, box=found.face.box.scaled(factor), landmarks=found.face.landmarks * factor)
    return replace(found, face=face)
