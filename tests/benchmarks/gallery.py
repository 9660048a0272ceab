"""Matching among made-up people, since no set at hand has 100,000 faces; and how soon a door is up with them."""

import statistics
import subprocess

from timing import cpu_ms, report, scratch, seconds

import httpx
import numpy as np

from crowds import add_people, made_up, units
from fanlight.core.settings import Settings
from fanlight.gallery import corrections
from fanlight.gallery.decision import TYPICAL_STRANGER
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import BARE, Probe
from fanlight.gallery.thresholds import Tail
from fanlight.store import people
from fanlight.store.database import Store
from fanlight.sync.service import Service
from services import STAGED_DOOR, Process
from support import FANLIGHT, Cli, eventually

GENUINE_MEAN, GENUINE_SPREAD = 0.55, 0.13  # of the scores of a person's other photos in data/stills
PROBES, WEAK_PROBES, TIMED, ROUNDS = 1000, 1000, 100, 5
WEAK_RANGE = 0.1  # above the lowest score that gets a second opinion


def change_s(store):
    """From an enrolment by another connection until a running service has it: the slowest of five."""
    with (service := Service(store.folder, Settings())).working():

        def wait(person):
            add_people(store, [person], vectors=made_up(1, np.random.default_rng()))
            return seconds(lambda: eventually(lambda: service.gallery.name_of(person), pause=0.01))

        return round(max(wait(f"new {people.count(store)}") for _ in range(5)), 2)


def loading(store):
    """The CPU time to load the gallery, and to take in a change to one person."""
    (gallery,), load_ms = cpu_ms(lambda settings: Gallery(store, settings), [Settings()])
    corrections.raise_min_score(store, "7", 0.1)
    return {"load_ms": round(load_ms), "reload_ms": cpu_ms(gallery.refresh, [store])[1]}


def start_s(data):
    """From starting `run`, with its page, until /healthz says that a frame has been looked at."""
    with httpx.Client(trust_env=False) as monitor, Process(Cli(data), "--port", 0, program=STAGED_DOOR) as door:
        return seconds(lambda: eventually(lambda: monitor.get(f"{door.url}/healthz").status_code == 200, pause=0.02))


def returning(vectors, cosines, rng):
    """Probes of enrolled people, each at about the given cosine from their template."""
    theirs, cosines = vectors[rng.integers(len(vectors), size=len(cosines))], cosines[:, None]
    return [Probe(each, 0.87) for each in units(cosines * theirs + np.sqrt(1 - cosines**2) * made_up(len(theirs), rng))]


def quickest_ms(action, probes):
    """The mean over the probes of each one's best round, since a busy machine only slows one down."""
    rounds = [[cpu_ms(action, [probe])[1] for probe in probes[:TIMED]] for _ in range(ROUNDS)]
    return round(float(np.min(rounds, axis=0).mean()), 3)


def matching(store, vectors, rng):
    default, exhaustive = (Gallery(store, Settings(search=way)) for way in ("doubting", "exhaustive"))
    lowest = Tail.of(default.matcher, BARE).passed_once_in(max(len(vectors), 400) / TYPICAL_STRANGER)
    enrolled = returning(vectors, np.clip(rng.normal(GENUINE_MEAN, GENUINE_SPREAD, PROBES), 0, 0.95), rng)
    weak = returning(vectors, rng.uniform(lowest, lowest + WEAK_RANGE, WEAK_PROBES), rng)
    strangers = [Probe(vector, 0.87) for vector in made_up(TIMED, rng)]

    def decision(match):
        """The name, and whom a second opinion would look at first."""
        return match.person, match.score >= lowest and match.candidates[0].person

    def same(probes):
        return round(
            100 * np.mean([decision(default.match(each)) == decision(exhaustive.match(each)) for each in probes]), 2
        )

    return {
        "enrolled_ms": quickest_ms(default.match, enrolled),
        "stranger_ms": quickest_ms(default.match, strangers),
        "matrix_product_ms": quickest_ms(lambda probe: (vectors @ probe.vector).argmax(), strangers[:20]),
        "same_decision": same(enrolled),
        "same_if_weak": same(weak),
    }


def measure(count):
    vectors = made_up(count, rng := np.random.default_rng(count))
    with scratch() as data, Store(data) as store:
        add_people(store, [str(number) for number in range(count)], vectors=vectors)
        figures = matching(store, vectors, rng) | loading(store) | {"change_s": change_s(store)}
        start = round(statistics.median(start_s(data) for _ in range(3)), 2)
        report(test="match", templates=count, **figures, start_s=start)


if __name__ == "__main__":
    helps = [seconds(lambda: subprocess.check_output([*FANLIGHT, "--help"])) for _ in range(9)]
    report(test="--help", seconds=round(statistics.median(helps), 3))
    for size in (100, 10_000, 100_000):
        measure(size)
