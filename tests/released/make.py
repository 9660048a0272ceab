"""Makes the files in this folder. Run it in an empty folder with the first release installed, if they are lost.

It leaves a hub's and a door's data folder, the hub's backup and a bundle each way, all from the demo's cast.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from fanlight.core.images import from_jpeg, to_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import Box, Passage
from fanlight.demo import cast
from fanlight.harvest.align import align
from fanlight.store import ledger
from fanlight.store.database import Store

CONSENT = {"amber": "yes", "blue": "form signed", "coral": "Parent said no", "green": "2026-09-14", "plum": "yes"}


def run(folder, *arguments, typed=""):
    command = [sys.executable, "-m", "fanlight", "--data", folder, *arguments]
    return subprocess.run(command, input=typed, check=True, capture_output=True, text=True).stdout


def walk(*roles):
    with Store(Path("door")) as store:
        for role in roles:
            crop = align(from_jpeg((cast.FOLDER / f"{role}.jpg").read_bytes()), cast.FACE_POINTS)
            ledger.record(store, Passage(role, 0.7, 1, Box(0, 0, 9, 9), time.time(), 0, 2, crop), Settings())


def enrol(folder, role, consent):
    Path(f"{role}.jpg").write_bytes(to_jpeg(cast.id_photo(role), 90))
    run(folder, "enroll", f"{role}.jpg", "--consent", consent)


for folder in ("hub", "door"):
    Path(folder).mkdir()
    Path(folder, "settings.toml").write_text("keep_hits_days = 3650\n")
for role, consent in CONSENT.items():
    enrol("hub", role, consent)
run("hub", "accounts", "add", "admin", "--role", "admin", "--password-stdin", typed="a long pass phrase\n")
run("door", "hub", "join", typed=run("hub", "hub", "doors", "add", "north", "--url", "http://127.0.0.1:9"))
enrol("door", "teal", "yes")
run("hub", "gallery", "export", "first.bundle", "--door", "north")
run("door", "gallery", "import", "first.bundle")
walk("amber", "blue", "plum")
run("door", "gallery", "export", "taken.bundle")
run("hub", "gallery", "import", "taken.bundle")
run("hub", "backup", "backup.zip")
Path("roster.csv").write_text("id,consent\nplum,withdrawn\n")
run("hub", "enroll", "--roster", "roster.csv")
run("hub", "people", "rename", "amber", "Amber coat")
run("hub", "gallery", "export", "gallery.bundle", "--door", "north")
walk("green", "teal")
run("door", "gallery", "export", "hits.bundle")
for folder in ("hub", "door"):
    for lock in Path(folder).glob("*.lock"):
        lock.unlink()
    shutil.make_archive(folder, "zip", folder)
