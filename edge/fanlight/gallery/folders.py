"""Lists the photos to enrol, each with the id that its name or its folder's gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fanlight.core.errors import PhotoError, reason
from fanlight.core.photos import natural_order, read_bytes
from fanlight.core.text import fault_in, tidy

# What lies beside photos without being one. Anything else is tried, so that nobody is left out in silence.
COMPANIONS = {".aae", ".csv", ".db", ".ini", ".json", ".md", ".toml", ".tsv", ".txt", ".xlsx", ".xmp"}


@dataclass(frozen=True)
class Entry:
    """One file to enrol, or what stood in the way of one."""

    file: Path
    folder: str | None = None  # the name of the inner folder that it lies in
    fault: str | None = None
    content: bytes | None = None  # of an upload, which is no file

    @property
    def stem(self) -> str:
        return tidy(self.file.stem)

    def read(self) -> bytes:
        return read_bytes(self.file) if self.content is None else self.content

    def person(self, by_stem: bool = False) -> str:
        """The id that its path gives: its inner folder's name, or else its stem."""
        if self.fault:
            raise PhotoError(self.fault)
        person = self.stem if by_stem or self.folder is None else self.folder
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
            yield from _entries_in(child, tidy(child.name))
        else:
            yield Entry(child, fault="a folder two levels down could be anyone's; enrol its parent folder by itself")


def entries(paths: Iterable[Path]) -> list[Entry]:
    return [entry for path in paths for entry in (_entries_in(path, None) if path.is_dir() else [Entry(path)])]
