import pytest

from college import College, StillClock, moment
from fanlight.core.clock import use_timezone
from fanlight.store.database import Store


@pytest.fixture(autouse=True)
def london(machine_timezone):
    use_timezone("Europe/London")


@pytest.fixture
def college(tmp_path, london):
    """A door on its own in Room 1, early on Monday 1 March, with Maths at 09:00 and Art at 10:00 each Monday."""
    with Store(tmp_path / "college", StillClock(moment("03-01 07:00"))) as store:
        yield College(store).with_classes()
