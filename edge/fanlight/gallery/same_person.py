"""Says whether a photo is of the person that its file's name suggests."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from fanlight.core import models
from fanlight.core.errors import PhotoError
from fanlight.core.photos import decode_photo
from fanlight.core.settings import Settings
from fanlight.gallery.folders import Entry
from fanlight.gallery.lookalikes import agreeing_score
from fanlight.gallery.matchers import BARE, MATCHERS
from fanlight.gallery.portraits import take_portrait
from fanlight.harvest.finder import FaceFinder
from fanlight.store import faces, templates
from fanlight.store.database import Store


class SamePerson:
    """Compares a photo with a person's stored ones, and with others of its batch that may not be stored yet."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._matcher = store, MATCHERS[settings.matcher]()
        self._finder, self._vectors = FaceFinder(models.network), dict[Path, np.ndarray | None]()

    def has_photos(self, person: str) -> bool:
        return bool(faces.of(self._store, [person]))

    def agree(self, entry: Entry, person: str | None, others: Sequence[Entry]) -> bool:
        """Whether its face is that of one of this person's stored photos, or of one of the other photos."""
        stored = faces.of(self._store, [person]) if person else []
        if stored and hashlib.sha256(entry.read()).hexdigest() in {face.digest for face in stored}:
            return True
        if (vector := self._vector(entry)) is None:
            return False
        held = templates.of_faces(self._store, [face.id for face in stored])
        known = templates.matrix([each.vector for each in held if each.model == self._matcher.models[BARE]])
        vectors = chain(known, map(self._vector, others))
        return any(each is not None and each @ vector >= agreeing_score(self._matcher) for each in vectors)

    def _vector(self, entry: Entry) -> np.ndarray | None:
        """A photo's vector. None for one that will be refused, with its reason, when its turn comes."""
        if entry.file not in self._vectors:
            try:
                crop = take_portrait(self._finder, decode_photo(entry.read()).image).crop
                self._vectors[entry.file] = self._matcher.probe(crop).vector
            except PhotoError:
                self._vectors[entry.file] = None
        return self._vectors[entry.file]
