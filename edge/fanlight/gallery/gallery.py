"""Says who a face is, or that it is nobody enrolled."""

import datetime
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fanlight.core import models
from fanlight.core.clock import DAY
from fanlight.core.errors import StoreError
from fanlight.core.images import from_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import Face, Match, WhyNot
from fanlight.gallery import indexing
from fanlight.gallery.decision import Decider
from fanlight.gallery.index import Index
from fanlight.gallery.loading import LoadedModel
from fanlight.gallery.matchers import BARE, MATCHERS, Default, Probe
from fanlight.harvest.align import SIDE, align
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.quality import frontality
from fanlight.store import faces, retention_clock, state, templates
from fanlight.store.database import Store


@dataclass(frozen=True, eq=False)
class SearchResult:
    """One face of a photo, and who it is."""

    face: Face
    crop: np.ndarray  # aligned
    match: Match


@dataclass(frozen=True)
class _Snapshot:
    """The gallery at one moment."""

    variants: list[LoadedModel]
    decider: Decider
    names: dict[str, str]


class Gallery:
    """Matches faces against the enrolled people as last loaded. One thread may refresh it while another matches."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.matcher, self._settings = MATCHERS[settings.matcher](), settings
        self._open_store, self._refreshing = store.another, threading.Lock()
        self._version: tuple[int, datetime.date] | None = None
        self._last_face = 0  # of those that are known to have their templates
        # The classic matchers' scores lie too close together for sketches to rank them.
        may_sketch = isinstance(self.matcher, Default) and settings.search == "doubting"
        self._snapshot = self._snapshot_of([LoadedModel(model, may_sketch) for model in self.matcher.models])
        self.age: float | None = None
        self.refresh(store)

    @property
    def index(self) -> Index:
        """The templates of bare faces."""
        return self._snapshot.variants[BARE].index

    @property
    def people(self) -> int:
        """How many people may be named."""
        return self.index.people

    @property
    def is_stale(self) -> bool:
        """Whether it has been too long without the hub, and so may hold people who have since been erased."""
        return self.age is not None and self.age > self._settings.sync.stale_days * DAY

    def name_of(self, person: str | None) -> str | None:
        return None if person is None else self._snapshot.names.get(person)

    def refresh(self, store: Store) -> None:
        """Take in whatever has changed in the store."""
        with self._refreshing:
            age = _age(store)
            if _version(store) != self._version:
                self._make_missing_templates(store)
                with store.reading():
                    version, held = _version(store), self._snapshot.variants
                    variants = [each.refreshed(store, version[1]) for each in held]
                if variants != held:
                    self._snapshot = self._snapshot_of(variants)
                self._version = version
            self.age = age

    def _make_missing_templates(self, store: Store) -> None:
        # Another release, run on the same data, drops all of this one's templates when it makes its own.
        after = self._last_face if templates.cluster_revisions(store, self.matcher.models[BARE]) else 0
        last_face = templates.last_face(store)
        indexing.bring_up_to_date(store, self.matcher, after)
        self._last_face = last_face

    def _snapshot_of(self, variants: list[LoadedModel]) -> _Snapshot:
        indexes, crops_of = [each.index for each in variants], partial(_crops_of, self._open_store)
        decider = Decider(self.matcher, indexes, crops_of, variants[BARE].min_scores())
        return _Snapshot(variants, decider, variants[BARE].names())

    def search(self, image: np.ndarray, max_faces: int | None = None) -> list[SearchResult]:
        """Who is in a photo, from the largest face down."""
        results = []
        for face in FaceFinder(models.network).in_photo(image)[:max_faces]:
            crop = align(image, face.landmarks)
            probe = self.matcher.quick_probe(crop).posed(frontality(face.landmarks))
            results.append(SearchResult(face, crop, self.match(probe)))
        return results

    def match(self, probe: Probe, tries: int = 1, sure_only: bool = False) -> Match:
        """Say who a face is.

        One who is matched several times has as many chances of a false name, so those `tries` share the rate.
        `sure_only` is for a face that is not yet worth a second opinion.
        """
        rate = self._settings.false_name_rate / tries
        match = self._snapshot.decider.decide(probe, rate, self._settings.search, sure_only)
        return replace(match, person=None, why_not=WhyNot.STALE_GALLERY) if self.is_stale else match


def _crops_of(open_store: Callable[[], Store], person: str) -> list[np.ndarray]:
    """A person's aligned faces, best first. They are seldom needed, and by any thread, so no connection is kept."""
    try:
        with open_store() as store:
            photos = sorted(faces.of(store, [person]), key=lambda photo: -photo.quality)
    except StoreError as error:  # the door goes on naming those whom the matcher is sure of
        logging.getLogger("fanlight").warning("A face got no second opinion. %s", error)
        return []
    crops = (from_jpeg(photo.crop) for photo in photos)
    return [crop for crop in crops if crop is not None and crop.shape == (SIDE, SIDE, 3)]


def _age(store: Store) -> float | None:
    """Seconds since the hub last vouched for the gallery, if there is a hub. A wrong clock does not change it."""
    fresh = state.GALLERY_FRESH_SINCE.get(store)
    return None if fresh is None else retention_clock.read(store) - fresh


def _version(store: Store) -> tuple[int, datetime.date]:
    """What changes whenever the gallery does. The date is part of it, because consent expires at midnight."""
    return templates.revision(store), datetime.date.today()
