"""A large enrolment shares its photos out among processes, and must come to just what one process does."""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from fanlight.core import machine
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import consent, describing, enrolment
from fanlight.gallery.folders import Entry
from fanlight.gallery.matchers import Default
from fanlight.store import faces, people, templates
from fanlight.store.database import Store

BLUE, GREY, PLUM = (to_jpeg(id_photo(role), 95) for role in ("blue", "grey", "plum"))
BLANK = np.zeros((200, 200, 3), np.uint8)
PHOTOS = [
    ("a", BLUE),
    ("nobody", to_jpeg(BLANK, 95)),
    ("gone", PLUM),
    ("empty", b""),
    ("b", GREY),
    ("a", BLUE),  # by its turn the gallery has it
    ("text", b"not a photo"),
    ("double", BLUE),
    ("b", PLUM),
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(enrolment, "MIN_PARALLEL", 2)
    monkeypatch.setattr(enrolment, "BATCH", 2)
    monkeypatch.setattr(describing, "CHUNK_PHOTOS", 2)


@pytest.fixture
def enrolled(tmp_path, monkeypatch):
    """Gives all that an enrolment said and stored, and how many faces this process itself looked for."""
    take_portrait, taken = enrolment.take_portrait, []
    monkeypatch.setattr(enrolment, "take_portrait", lambda *given: taken.append(1) or take_portrait(*given))

    def enrol(photos, cores, memory=4 * 10**9, after_each=lambda: None):
        monkeypatch.setattr(machine, "cores", lambda: cores)
        monkeypatch.setattr(machine, "memory", lambda: memory)
        taken.clear()
        with Store(tmp_path / str(cores)) as store:
            consent.withdraw(store, consent.add(store, consent.NewPerson("gone", "form")).id)
            entries, outcomes = [Entry(Path(name), content=content) for name, content in photos], []
            for outcome in enrolment.Enroller(store, Settings()).enrol(entries, identify):
                outcomes.append(outcome)
                after_each()
            held = faces.of(store, people.ids(store))
            stored = [(face.id, face.person, face.digest, face.crop, face.quality) for face in held]
            assert not multiprocessing.active_children()
            return (outcomes, stored, templates.of_faces(store, [face.id for face in held])), len(taken)

    return enrol


def identify(entry):
    return consent.NewPerson(entry.stem, "form")


def test_two_processes_come_to_the_same_as_one(enrolled):
    (alone, by_itself), (shared, left_to_it) = enrolled(PHOTOS, 1), enrolled(PHOTOS, 2)
    assert shared == alone
    assert [outcome.added for outcome in shared[0]] == [True, False, False, False, True, False, False, True, True]
    assert (by_itself, left_to_it) == (5, 0)


def test_a_photo_too_large_for_a_share_of_the_memory_is_read_once_the_processes_have_ended(enrolled, monkeypatch):
    large = cv2.imencode(".webp", np.zeros((3000, 3000, 3), np.uint8))[1].tobytes()
    photos, decode_photo, company = [*PHOTOS[:2], ("large", large), *PHOTOS[4:]], enrolment.decode_photo, []
    alone, _ = enrolled(photos, 1)
    monkeypatch.setattr(
        enrolment, "decode_photo", lambda each: company.append(multiprocessing.active_children()) or decode_photo(each)
    )
    assert enrolled(photos, 2, memory=900_000_000)[0] == alone
    assert company == [[]] * 5


def test_the_work_goes_on_when_a_process_dies(enrolled, monkeypatch):
    def kill():
        for child in multiprocessing.active_children()[:1]:
            child.kill()

    monkeypatch.setattr(describing, "CHUNKS_AHEAD", 1)
    assert enrolled(PHOTOS, 2, after_each=kill)[0] == enrolled(PHOTOS, 1)[0]


def test_no_process_starts_for_photos_that_need_no_work():
    for result in describing.described([None] * 20, Default(), 2):
        assert (result, multiprocessing.active_children()) == (None, [])


@pytest.mark.parametrize(
    ("cores", "gigabytes", "count"), [(4, 0.45, 1), (4, 0.95, 2), (4, 2, 4), (1, 8, 1), (64, 64, 8)]
)
def test_the_processes_fit_the_machine(monkeypatch, cores, gigabytes, count):
    monkeypatch.setattr(machine, "cores", lambda: cores)
    monkeypatch.setattr(machine, "memory", lambda: gigabytes * 10**9)
    assert describing.process_count() == count


PARENT = """
from itertools import repeat
from fanlight.gallery import describing, matchers
results = describing.described(repeat(b"not a photo"), matchers.Default(), 1)
print(next(results), flush=True)
input()
"""


def test_no_process_outlives_an_enrolment_that_is_killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes) as parent:
        assert b"not a photo" in parent.stdout.readline()
        os.kill(parent.pid, signal.SIGKILL)
        parent.communicate(timeout=120)  # its children hold the output open for as long as they live
