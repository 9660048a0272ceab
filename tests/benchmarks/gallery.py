"""Matching among made-up people, since no set at hand has 100,000 faces; and how soon a door is up with them."""

import statistics
import subprocess

from timing import cpu_ms, report, scratch, seconds

import httpx
import numpy as np

from crowds import add_people, made_up, units
from fanlight.core.settings import Settings
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.matchers import Probe
from fanlight.store.database import Store
from fanlight.sync.service import Service
from services import STAGED_DOOR, Process
from support import FANLIGHT, Cli, eventually

GENUINE_MEAN, GENUINE_SPREAD = 0.55, 0.13  # of the scores of a person's other photos in data/stills
PROBES = 2000


def change_s(store):
    """From an enrolment by another connection until a running service has it."""
    with (service := Service(store.folder, Settings())).working():
        add_people(store, ["new"])
        return round(seconds(lambda: eventually(lambda: service.gallery.name_of("new"), pause=0.01)), 2)


def start_s(data):
    """From starting `run`, with its page, until /healthz says that a frame has been looked at."""
    with httpx.Client(trust_env=False) as monitor, Process(Cli(data), "--port", 0, program=STAGED_DOOR) as door:
        return seconds(lambda: eventually(lambda: monitor.get(f"{door.url}/healthz").status_code == 200, pause=0.02))


def matching(count):
    rng = np.random.default_rng(count)
    vectors = made_up(count, rng)
    cosines = np.clip(rng.normal(GENUINE_MEAN, GENUINE_SPREAD, (PROBES, 1)), 0, 0.95)
    returning = cosines * vectors[rng.integers(count, size=PROBES)] + np.sqrt(1 - cosines**2) * made_up(PROBES, rng)
    enrolled, strangers = ([Probe(vector, 0.87) for vector in each] for each in (units(returning), made_up(200, rng)))
    with scratch() as data, Store(data) as store:
        add_people(store, [str(number) for number in range(count)], vectors=vectors)
        default, exhaustive = (Gallery(store, Settings(search=way)) for way in ("doubting", "exhaustive"))
        waits = {"change_s": change_s(store), "start_s": round(statistics.median(start_s(data) for _ in range(3)), 2)}
    matches, enrolled_ms = cpu_ms(default.match, enrolled)
    same = [match.person == exhaustive.match(probe).person for match, probe in zip(matches, enrolled, strict=True)]
    report(
        test="match",
        templates=count,
        **waits,
        enrolled_ms=enrolled_ms,
        stranger_ms=cpu_ms(default.match, strangers)[1],
        matrix_product_ms=cpu_ms(lambda probe: (vectors @ probe.vector).argmax(), strangers)[1],
        same_decision=round(100 * np.mean(same), 2),
    )


if __name__ == "__main__":
    helps = [seconds(lambda: subprocess.check_output([*FANLIGHT, "--help"])) for _ in range(9)]
    report(test="--help", seconds=round(statistics.median(helps), 3))
    for size in (100, 10_000, 100_000):
        matching(size)
