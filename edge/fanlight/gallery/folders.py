"""Lists the photos to enrol, each with the id that its name or its folder's gives."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from fanlight.core.errors import PhotoError, reason
from fanlight.core.photos import natural_order, read_bytes
from fanlight.core.text import fault_in, tidy
from fanlight.gallery import archives

# What lies beside photos without being one. Anything else is tried, so that nobody is left out in silence.
COMPANIONS = {".aae", ".csv", ".db", ".ini", ".json", ".md", ".toml", ".tsv", ".txt", ".xlsx", ".xmp"}
TOO_DEEP = "a folder two levels down could be anyone's; enrol its parent folder by itself"
Load = Callable[[], bytes]


@dataclass(frozen=True)
class Entry:
    """One file to enrol, or what stood in the way of one."""

    file: Path
    folder: str | None = None  # the name of the inner folder that it lies in
    fault: str | None = None
    content: bytes | None = None  # of an upload, which is no file
    load: Load | None = None  # reads one that lies in a zip or in the database

    @property
    def stem(self) -> str:
        return tidy(self.file.stem)

    def read(self) -> bytes:
        if self.load:
            return self.load()
        return read_bytes(self.file) if self.content is None else self.content

    def person(self, by_stem: bool = False) -> str:
        """The id that its path gives: its inner folder's name, or else its stem."""
        if self.fault:
            raise PhotoError(self.fault)
        person = self.stem if by_stem or self.folder is None else self.folder
        if fault := fault_in(person):
            raise PhotoError(f"the person's id, taken from its path, {fault}")
        return person


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir")


def _is_clutter(path: Path) -> bool:
    return _is_hidden(path.name) or (path.suffix.lower() in COMPANIONS and not path.is_dir())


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
            yield Entry(child, fault=TOO_DEEP)


def _parts(name: str) -> tuple[str, ...]:
    """The parts of a path in a zip or an upload; none for clutter. It is only a name, so ".." leads nowhere."""
    parts = tuple(part for part in name.split("/") if part not in ("", ".", ".."))
    return () if any(map(_is_hidden, parts)) or Path(*parts).suffix.lower() in COMPANIONS else parts


def entries_named(files: Iterable[tuple[str, Load]], root: Path, outer: int) -> list[Entry]:
    """The entries for files that are known by a path and a way to read them.

    The first `outer` folders of a path name nobody.
    """
    found = []
    for name, load in files:
        if parts := _parts(name):
            inner = parts[outer:-1]
            fault = TOO_DEEP if len(inner) > 1 else None
            found.append(Entry(root.joinpath(*parts), tidy(inner[0]) if inner else None, fault, load=load))
    return sorted(found, key=lambda entry: natural_order(entry.file))


def entries_in_zip(source: Path | IO[bytes], name: Path, ids: Collection[str] = ()) -> list[Entry]:
    """A zip's entries. One that was made of one folder stands for it, unless its name is one of these ids."""
    try:
        files = archives.files_in(source)
    except PhotoError as error:
        return [Entry(name, fault=str(error))]
    if not (folders := {parts[:-1] for path, _ in files if (parts := _parts(path))}):
        return [Entry(name, fault="the zip holds no photos")]
    tops = {folder[:1] for folder in folders}
    is_wrapped = len(tops) == 1 and any(top and tidy(top[0]) not in ids for top in tops)
    return entries_named(files, name, int(is_wrapped))


def entries(paths: Iterable[Path], ids: Collection[str] = ()) -> list[Entry]:
    """The entries of files, folders and zips. `ids` are the roster's."""
    found = list[Entry]()
    for path in paths:
        if path.is_dir():
            found += _entries_in(path, None)
        else:
            found += entries_in_zip(path, path, ids) if archives.is_zip(path.name) else [Entry(path)]
    return found
