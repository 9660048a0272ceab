"""Collects a face data set from a video, as the retrieval thesis did. Only this saves strangers' faces."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from fanlight.agent.watcher import Watcher
from fanlight.capture.source import Source
from fanlight.core.errors import FanlightError
from fanlight.core.files import csv_parts, new_file, writing_to
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.gallery.collection import MANIFEST, face_file
from fanlight.harvest.tracks import Track

COLUMNS = ["file", "track", "frame", "time", "x", "y", "width", "height", "quality"]
MIN_QUALITY = 0.15
APART_SECONDS = 0.25  # faces of one track that are closer in time than this are near copies


def collect(source: Source, settings: Settings, folder: Path) -> Iterator[dict[str, Any]]:
    """Saves aligned faces, a folder for each track, and yields the manifest's row for each."""
    with writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise FanlightError(f"The folder {folder} is not empty; harvest into a new one")
    rows = []
    try:
        for row, jpeg in _faces(source, settings):
            with writing_to(folder):
                (folder / row["file"]).parent.mkdir(mode=0o700, exist_ok=True)
            with new_file(folder / row["file"]) as file:
                file.write(jpeg)
            rows.append(row)
            yield row
    finally:  # also after Ctrl-C or a damaged video, so that what was saved can be used
        with new_file(folder / MANIFEST) as file:
            file.writelines(csv_parts(COLUMNS, (row.values() for row in rows)))


def _faces(source: Source, settings: Settings) -> Iterator[tuple[dict[str, Any], bytes]]:
    watcher, numbers = Watcher(settings), count(1)
    saved: dict[Track, tuple[int, float]] = {}  # a track's number, and the time of its last saved face
    for frame in source.looks(settings.looks_per_second):
        for track, face in watcher.look(frame.load(), frame.index, frame.time):
            if face.quality < MIN_QUALITY or face.box.height < watcher.smallest_face:
                continue
            number, last = saved.get(track) or (next(numbers), float("-inf"))
            if face.time - last >= APART_SECONDS:
                saved[track] = number, face.time
                values = face_file(number, face.frame), number, face.frame, round(face.time, 3), *face.box.rounded()
                yield dict(zip(COLUMNS, (*values, round(face.quality, 3)), strict=True)), to_jpeg(face.crop, 95)
        saved = {track: saved[track] for track in watcher.tracks if track in saved}
