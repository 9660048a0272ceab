"""Times enrolment and matching on one core: `python tests/benchmarks/gallery.py`. Each result is a line of JSON.

No set at hand has 100,000 faces, so large galleries are made up. Their vectors point evenly in all
directions, which gives clustering less to work with than real faces do.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from fanlight.agent.chores import Chores
from fanlight.core.settings import Settings
from fanlight.gallery import people, templates
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import CLASSIC_WEIGHT, Default, Probe
from fanlight.store.database import Store

STILLS = Path(__file__).parents[3] / "shared/data/stills"
GENUINE_MEAN, GENUINE_SPREAD = 0.55, 0.13  # of the scores of a person's other photos in data/stills
PROBES = 2000


def report(**figures):
    print(json.dumps(figures), flush=True)


def enrolment(folder):
    with tempfile.TemporaryDirectory() as data:
        command = [
            sys.executable,
            "-m",
            "fanlight",
            "enroll",
            folder,
            "--consent",
            "benchmark",
            "--json",
            "--data",
            data,
        ]
        start = os.times()
        photos = len(subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines())
        cpu_s = sum(os.times()[2:4]) - sum(start[2:4])
    report(test="enroll", photos=photos, photos_per_cpu_s=round(photos / cpu_s, 1))


def units(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def made_up(count, rng):
    parts = (units(rng.standard_normal((count, size), np.float32)) for size in (256, 128))
    return units(np.hstack([next(parts), CLASSIC_WEIGHT * next(parts)]))


def fill(store, vectors):
    models = Default().models
    with store.writing() as db:
        faces = {}
        for number, vector in enumerate(vectors):
            people.add_if_new(db, people.Person(str(number), "benchmark"))
            face = db.execute("insert into faces values (null, ?, '', 1, 0, x'')", [str(number)]).lastrowid
            faces[face] = [vector] * len(models)
        templates.add(db, models, faces)
    templates.settle(store, models[0], 0)


def timed(action, items):
    """The results, and the mean milliseconds of CPU time for each."""
    start = time.process_time()
    results = [action(item) for item in items]
    return results, round(1000 * (time.process_time() - start) / len(items), 3)


def change(store):
    """Seconds from a change by another connection until a running door has it."""
    gallery = Gallery(store, Settings())
    with Chores(store.folder, gallery, print, threading.Event()):
        with store.writing() as db:
            people.update(db, "0", {"name": "renamed"}, "name changed")
        start = time.monotonic()
        while gallery.name_of("0") != "renamed":
            time.sleep(0.01)
        return round(time.monotonic() - start, 2)


def matching(count):
    rng = np.random.default_rng(count)
    vectors = made_up(count, rng)
    cosines = np.clip(rng.normal(GENUINE_MEAN, GENUINE_SPREAD, (PROBES, 1)), 0, 0.95)
    returning = cosines * vectors[rng.integers(count, size=PROBES)] + np.sqrt(1 - cosines**2) * made_up(PROBES, rng)
    enrolled, strangers = ([Probe(vector, 0.87) for vector in each] for each in (units(returning), made_up(200, rng)))
    with tempfile.TemporaryDirectory() as data, Store(Path(data)) as store:
        fill(store, vectors)
        (default,), load_ms = timed(lambda settings: Gallery(store, settings), [Settings()])
        exhaustive = Gallery(store, Settings(search="exhaustive"))
        change_s = change(store)
    matches, enrolled_ms = timed(default.match, enrolled)
    same = [match.person == exhaustive.match(probe).person for match, probe in zip(matches, enrolled, strict=True)]
    report(
        test="match",
        templates=count,
        load_ms=round(load_ms),
        change_s=change_s,
        enrolled_ms=enrolled_ms,
        stranger_ms=timed(default.match, strangers)[1],
        matrix_product_ms=timed(lambda probe: (vectors @ probe.vector).argmax(), strangers)[1],
        same_decision=round(100 * np.mean(same), 2),
    )


if __name__ == "__main__":
    if STILLS.is_dir():
        enrolment(STILLS / "gallery")
        enrolment(STILLS / "strangers")
    for size in (100, 10_000, 100_000):
        matching(size)
