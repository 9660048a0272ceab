import pytest

from college import College, StillClock, moment
from fanlight.core.clock import use_timezone
from fanlight.store.database import Store
from fanlight.store.postgres import close_pools
from postgres import move, open_store


@pytest.fixture(autouse=True)
def london(machine_timezone):
    use_timezone("Europe/London")


@pytest.fixture
def folder(request, tmp_path, database):
    """An empty data folder, on either database."""
    Store(folder := tmp_path / "college").close()
    if database == "postgres":
        move(folder, request.getfixturevalue("postgres").new_database())
    yield folder
    close_pools()


@pytest.fixture
def college(folder, london):
    """A door on its own in Room 1, early on Monday 1 March, with Maths at 09:00 and Art at 10:00 each Monday."""
    with open_store(folder, StillClock(moment("03-01 07:00"))) as store:
        yield College(store).with_classes()
