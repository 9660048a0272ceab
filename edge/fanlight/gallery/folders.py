"""Works out whose photo each file is, from its name or its folder's."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fanlight.core.errors import PhotoError, reason
from fanlight.core.photos import natural_order
from fanlight.core.text import fault_in, tidy

# What lies beside photos without being one. Anything else is tried, so that nobody is left out in silence.
COMPANIONS = {".aae", ".csv", ".db", ".ini", ".json", ".md", ".toml", ".tsv", ".txt", ".xlsx", ".xmp"}


@dataclass(frozen=True)
class Entry:
    file: Path
    folder: str | None = None  # the inner folder that it lies in
    fault: str | None = None
    content: bytes | None = None  # of an upload, which is no file

    def person(self, known: Container[str] = ()) -> str:
        """The folder's name or the file's stem; the stem if only it is `known`, as in a folder for each class."""
        if self.fault:
            raise PhotoError(self.fault)
        stem = tidy(self.file.stem)
        folder = stem if self.folder is None else tidy(self.folder)
        person = stem if stem in known and folder not in known else folder
        if fault := fault_in(person):
            raise PhotoError(f"the person's id, taken from its path, {fault}")
        return person


def _is_clutter(path: Path) -> bool:
    if path.name.startswith((".", "~$")) or path.name in ("__MACOSX", "@eaDir"):
        return True
    return path.suffix.lower() in COMPANIONS and not path.is_dir()


def _entries_in(folder: Path, inner: str | None) -> Iterator[Entry]:
    try:
        children = sorted((path for path in folder.iterdir() if not _is_clutter(path)), key=natural_order)
    except OSError as error:
        yield Entry(folder, fault=f"the folder cannot be read: {reason(error)}")
        return
    if not children:
        yield Entry(folder, fault="the folder holds no photos")
    for child in children:
        if not child.is_dir():
            yield Entry(child, inner)
        elif inner is None:
            yield from _entries_in(child, child.name)
        else:
            yield Entry(child, fault="a folder two levels down could be anyone's; enrol its parent folder by itself")


def entries(paths: Iterable[Path]) -> list[Entry]:
    return [entry for path in paths for entry in (_entries_in(path, None) if path.is_dir() else [Entry(path)])]
