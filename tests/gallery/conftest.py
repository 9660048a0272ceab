from pathlib import Path

import pytest

from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery.folders import Entry
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.roster import read_roster
from fanlight.gallery.roster_consent import answer
from postgres import open_store


@pytest.fixture
def store(data):
    with open_store(data) as opened:
        yield opened


@pytest.fixture
def job(store):
    """Makes an import from a roster's text, photos by path (each a role or a picture), and answers by text."""

    def entry(name, photo):
        content = to_jpeg(id_photo(photo) if isinstance(photo, str) else photo, 95)
        return Entry(Path(name), Path(name).parent.name or None, content=content)

    def make(roster=None, photos=None, means=None, **options):
        entries = [entry(*each) for each in (photos or {}).items()]
        intake = Intake(entries, roster and read_roster(roster.encode()), **options)
        return Import(store, intake, [answer(*each) for each in (means or {}).items()])

    return make


@pytest.fixture
def run(job):
    """Runs an import. Gives how each person's consent changed, and each photo's person or error."""

    def running(*arguments, **options):
        work = job(*arguments, **options)
        changes = {update.person.id: update.change for update in work.apply().updates if update.change}
        outcomes = list(work.enrol(Settings()))
        changes |= {outcome.person: "gained" for outcome in outcomes if outcome.gained_consent}
        return changes, [outcome.person or outcome.error for outcome in outcomes]

    return running
