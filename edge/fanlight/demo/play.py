"""The demo's script: who is enrolled, and who walks when."""

import numpy as np

from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.gallery import folders
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.enrolment import Enroller
from fanlight.store.database import Store

ENROLLED = ("amber", "blue", "coral", "green", "plum")
WALKS = (
    Walk("amber", 1.0, columns=(480, 560)),
    Walk("grey", 4.0, columns=(500, 640)),
    Walk("blue", 5.0, columns=(430, 330), reflected=True),
    Walk("coral", 9.0, columns=(420, 680)),
    Walk("teal", 9.8, columns=(540, 340)),
    Walk("green", 14.0, columns=(440, 360), pause=2),
    Walk("plum", 15.0, columns=(520, 660), pause=2),
    Walk("olive", 20.0),
    Walk("coral", 24.5, held_by="grey"),
)
SECONDS = 30  # and then it begins again


def performance(time: float) -> np.ndarray:
    return stage(WALKS, time % SECONDS)


def enrol_cast(store: Store, settings: Settings) -> list[str]:
    """Enrol from ID photos on disk, just as `fanlight enroll` does. Returns the people's ids."""
    photos = store.folder / "id-photos"
    photos.mkdir()
    for role in ENROLLED:
        (photos / f"{role.title()} coat.jpg").write_bytes(to_jpeg(id_photo(role), 90))
    outcomes = Enroller(store, settings).enrol(
        folders.entries([photos]), lambda entry: NewPerson(entry.person(), "demo")
    )
    return [outcome.person for outcome in outcomes if outcome.person]
