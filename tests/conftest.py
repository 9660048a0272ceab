import os
import shutil
import time

import cv2
import hypothesis
import pytest

from fanlight.core import models
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.harvest.finder import FaceFinder
from fanlight.store.postgres import close_pools
from postgres import Server, move
from services import free_port
from support import ENROLLED, Cli, save, write_video

cv2.setNumThreads(1)
hypothesis.settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def finder():
    return FaceFinder(models.network)


@pytest.fixture(scope="session")
def id_photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("id-photos")
    for role in ENROLLED:
        save(folder / f"{role}.jpg", id_photo(role))
    return folder


@pytest.fixture(scope="session")
def enrolled_once(tmp_path_factory, id_photos):
    cli = Cli(tmp_path_factory.mktemp("enrolled") / "data")
    cli("enroll", id_photos, "--consent", "test form")
    return cli.data


@pytest.fixture(scope="session")
def postgres():
    with Server(free_port(), fsync="off") as server:
        yield server


@pytest.fixture
def database():
    """Where `data` keeps its records, unless a test is marked `on_both_databases` or `on_postgres`."""
    return "sqlite"


@pytest.fixture
def data(request, tmp_path, enrolled_once, database):
    """A data folder of the test's own, with some of the cast enrolled."""
    folder = shutil.copytree(enrolled_once, tmp_path / "data")
    if database == "postgres":
        move(folder, request.getfixturevalue("postgres").new_database())
    yield folder
    close_pools()


@pytest.fixture
def cli(data):
    return Cli(data)


@pytest.fixture
def new_cli(tmp_path):
    return Cli(tmp_path / "new-data")


@pytest.fixture(scope="session")
def walks():
    return [Walk("amber", 0.5, 2.5, (470, 620)), Walk("olive", 2.0, 2.5, (480, 340))]


@pytest.fixture(scope="session")
def clip(tmp_path_factory, walks):
    """Five seconds at 20 frames a second: an enrolled person, then a stranger."""
    pictures = (stage(walks, frame / 20) for frame in range(100))
    return write_video(tmp_path_factory.mktemp("clip") / "door.mp4", pictures, movflags="faststart")


@pytest.fixture(autouse=True)
def machine_timezone():
    """A site's time zone holds for the whole process, and must not reach the next test."""
    before = os.environ.get("TZ")
    yield
    os.environ.pop("TZ", None)
    os.environ.update({"TZ": before} if before else {})
    time.tzset()
