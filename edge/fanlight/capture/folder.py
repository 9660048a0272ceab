"""A folder of photos as the frames of a video."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from fanlight.capture.source import Frame, Source, reshaped
from fanlight.core.errors import PhotoError, SourceError
from fanlight.core.images import resized
from fanlight.core.photos import is_photo, natural_order, read_photo
from fanlight.core.settings import Settings


class FrameFolder(Source):
    """Reads a folder's photos as frames, in the order of the numbers in their names."""

    live = False

    def __init__(self, folder: Path, settings: Settings) -> None:
        try:
            self._files = sorted(filter(is_photo, folder.iterdir()), key=natural_order)
        except OSError as error:
            raise SourceError(f"Cannot open the folder {folder}: {error.strerror}") from error
        if not self._files:
            raise SourceError(f"The folder {folder} holds no frames")
        self._rate, self._aspect_ratio = settings.folder_frame_rate, settings.camera.aspect_ratio

    def frames(self) -> Iterator[Frame]:
        for index, file in enumerate(self._files):
            if self.interrupted:
                return
            yield Frame(index, index / self._rate, partial(self._load, file))

    def _load(self, file: Path) -> np.ndarray:
        return reshaped(_read(file), self._aspect_ratio)


def _read(file: Path) -> np.ndarray:
    try:
        photo = read_photo(file)
    except PhotoError as error:
        raise SourceError(f"Cannot read the frame {file}: {error}") from error
    height, width = photo.image.shape[:2]
    # Boxes are reported in the source's own pixels.
    size = round(width * photo.reduction), round(height * photo.reduction)
    return photo.image if photo.reduction == 1 else resized(photo.image, size)
