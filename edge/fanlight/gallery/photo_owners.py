"""Decides whose photo each file is, where its name and its folder's leave a doubt."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fanlight.core.errors import PhotoError
from fanlight.core.text import id_key
from fanlight.gallery.folders import Entry
from fanlight.gallery.same_person import SamePerson

MAX_NUMBERED = 10  # photos of one person that differ only by a number
SECOND_PHOTO = re.compile(
    r"(?:copy of )(.+)|(.+?)(?:[ _-]*[(\[]\d\d?[)\]]|[ _.-]+(?:\d\d?|(?:photo|pic|img|v|copy|kopie|copie|copia) ?\d?"
    r"|another copy|front|left|right|side|new|old|glasses|edited)|[ _-]*\((?:another )?copy\))",
    re.IGNORECASE,
)


def bases(name: str) -> Iterator[str]:
    """The ids that a file with this name may be a further photo of: "7 - Copy (2)" gives "7 - Copy", then "7"."""
    while found := SECOND_PHOTO.fullmatch(name):
        yield (name := found[1] or found[2])


def possible_ids(entries: Sequence[Entry]) -> set[str]:
    """Every id that `Owners` may need to know about."""
    names = {name for entry in entries for name in (entry.stem, entry.folder) if name}
    return names | {base for name in names for base in bases(name)}


class Owners:
    """Works out the id of each photo in a batch.

    `listed` are a roster's ids, if there is one; `held` are those on record; `ended` are of people who withdrew or
    were erased; and `renamed` leads from an id that someone once had to their present one.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        listed: Collection[str] | None,
        held: Collection[str],
        ended: Collection[str],
        renamed: dict[str, str],
        faces: SamePerson,
    ) -> None:
        self._listed, self._ended, self._renamed, self._faces = listed, ended, renamed, faces
        self._known = {*(listed or ()), *held}
        self._held_by_key = {id_key(person): person for person in held}
        self._keys = {id_key(person) for person in (*self._known, *ended, *renamed)}
        self._classes, self._doubtful = self._sort_folders(entries)
        self._photos: dict[str, list[Entry]] = defaultdict(list)  # by the id that the path gives
        self._further: dict[str, list[Entry]] = defaultdict(list)  # by the id that they may be further photos of
        for entry in entries:
            with suppress(PhotoError):
                self._photos[name := self._name(entry)].append(entry)
                for base in bases(name) if name not in self._known else ():
                    self._further[base].append(entry)

    def of(self, entry: Entry) -> str:
        """Whose photo this is.

        A name that is nobody's id, but is like one, counts as that id if the faces agree too.
        """
        if (name := self._name(entry)) in self._known or name in self._ended:
            return name
        for base in filter(None, (self._renamed.get(name), self._held_by_key.get(id_key(name)))):
            if self._faces.agree(entry, base, []):
                return base
        for base in reversed([*bases(name)]):
            if base in self._ended:
                raise PhotoError(f"by its name it is a photo of {base}, who withdrew or was erased; if not, rename it")
            person = base if base in self._known else self._renamed.get(base, base)
            if self._is_of(entry, base, person):
                return person
        return name

    def _is_of(self, entry: Entry, base: str, person: str) -> bool:
        if base in self._photos or self._faces.has_photos(person):
            return self._faces.agree(entry, person, self._photos.get(base, []))
        # There is no plain 007123 to go by, so 007123_1 and 007123_2 vouch for each other. Not so twin-1 and twin-2.
        first, *others = self._further[base]
        is_an_id = base in self._known or re.search(r"\d|\w \w", base) or "(" in first.stem
        is_few = 0 < len(others) < MAX_NUMBERED
        return bool(is_an_id) and is_few and all(self._faces.agree(other, None, [first]) for other in others)

    def _name(self, entry: Entry) -> str:
        if entry.folder is not None and (other := self._doubtful.get(entry.file.parent)):
            raise PhotoError(
                f"the folder {entry.folder} could be one person's or a class's, since {other} in it is an id too;"
                " for a class, give that folder itself as the path, and for one person, rename the photos"
            )
        return entry.person(by_stem=entry.file.parent in self._classes)

    def _sort_folders(self, entries: Sequence[Entry]) -> tuple[set[Path], dict[Path, str]]:
        """The inner folders that each hold a class; and those that may, each with the stem that raises the doubt."""
        stems: dict[tuple[Path, str], set[str]] = defaultdict(set)
        for entry in entries:
            if entry.folder is not None and not entry.fault:
                stems[entry.file.parent, entry.folder].add(entry.stem)
        uses = Counter(stem for within in stems.values() for stem in within)
        classes, doubtful = set(), {}
        for (path, folder), within in stems.items():
            others = sorted(stem for stem in within if self._ids_in(stem) - {id_key(folder)})
            # 1.jpg and 2.jpg are one person's photos. If a roster lists 1 or 2, other folders must do the same.
            if not others or (_are_numbered(within) and (self._listed is None or uses[min(within)] > 1)):
                continue
            if self._listed is None or id_key(folder) in self._keys:
                doubtful[path] = others[0]
            else:
                classes.add(path)
        return classes, doubtful

    def _ids_in(self, stem: str) -> set[str]:
        return {id_key(name) for name in (stem, *bases(stem))} & self._keys


def _are_numbered(stems: set[str]) -> bool:
    numbers = sorted(int(stem) for stem in stems if stem.isdecimal() and len(stem) <= 4)
    return len(numbers) <= MAX_NUMBERED and any(numbers == [*range(n, n + len(stems))] for n in (0, 1))
