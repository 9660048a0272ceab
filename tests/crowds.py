"""Made-up people and hits, for when many are needed quickly.

Their vectors point evenly in all directions, which gives clustering less to work with than real faces do.
"""

import secrets
import time
from functools import cache

import numpy as np

from fanlight.core.clock import Clock
from fanlight.core.images import from_jpeg, to_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import Box, Passage
from fanlight.demo import cast
from fanlight.gallery import consent, indexing
from fanlight.gallery.matchers import CLASSIC_WEIGHT, Default
from fanlight.harvest.align import align
from fanlight.store import faces, hits, retention_clock, templates
from fanlight.store.database import Store
from postgres import open_store


@cache
def crop(role="blue"):
    return align(from_jpeg((cast.FOLDER / f"{role}.jpg").read_bytes()), cast.FACE_POINTS)


def units(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def made_up(count, rng):
    parts = (units(rng.standard_normal((count, size), np.float32)) for size in (256, 128))
    return units(np.hstack([next(parts), CLASSIC_WEIGHT * next(parts)]))


def add_people(store, ids, groups=(), vectors=None):
    vectors = made_up(len(ids), np.random.default_rng(len(ids))) if vectors is None else vectors
    models, jpeg, since = Default().models, to_jpeg(crop(), 95), templates.last_id(store)
    with store.writing():
        added = {}
        for person, vector in zip(ids, vectors, strict=True):
            consent.add(store, consent.NewPerson(person, "made up", f"Person {person}", groups=groups))
            added[faces.add(store, faces.StoredFace(person, secrets.token_hex(32), 1, jpeg))] = [vector] * len(models)
        indexing.add(store, models, added)
    for model in models:
        indexing.rebalance(store, model, since)


def passage(person, moment=None, score=0.5, **more):
    more.setdefault("thumbnail", crop() if person else None)
    return Passage(person, score, 1, Box(0, 0, 9, 9), time.time() if moment is None else moment, 0, 2, **more)


def record(where, person, moment=None, settings=None, **more):
    """`where` is a store or a data folder."""
    if not isinstance(where, Store):
        with open_store(where) as store:
            return record(store, person, moment, settings, **more)
    return hits.record(
        where, passage(person, where.clock.now() if moment is None else moment, **more), settings or Settings()
    )


def add_hits(store, ids, count, thumbnails=0, days=25):
    """In one transaction, and with their places in the outbox. The last few get a thumbnail. Returns their ids."""
    made, jpeg, now = [secrets.token_hex(16) for _ in range(count)], to_jpeg(crop(), 85), time.time()
    with store.writing():
        retention_time, last = retention_clock.tick(store), store.db.count("hits")
        ages = np.linspace(days * 86_400, 0, count).tolist()
        new = [
            hits.Hit(hit, ids[number % len(ids)], now - age, 0.6, retention_time - age, last + number + 1)
            for number, (hit, age) in enumerate(zip(made, ages, strict=True))
        ]
        hits.save(store, new, dict.fromkeys(made[count - thumbnails :], jpeg))
        hits.queue(store, "hit", new)
    return made


class SetClock(Clock):
    """A machine's clock, with the hands within reach."""

    def __init__(self, folder, is_set=True):
        super().__init__(folder / "timesync")
        self.flag, self.error, self.passed = folder / "timesync" / "synchronized", 0.0, 0.0
        self.flag.parent.mkdir(parents=True, exist_ok=True)
        if is_set:
            self.flag.touch()

    def uptime(self):
        return super().uptime() + self.passed

    def now(self):
        return super().now() if self._booted_at and not self.flag.exists() else time.time() + self.passed + self.error

    def reboot(self, off, is_set):
        self.boot, self.error = secrets.token_hex(), self.error + off
        self.flag.touch() if is_set else self.flag.unlink(missing_ok=True)
