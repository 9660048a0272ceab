"""Runs the commands of docs/first-register.md as they are written, with a recording in place of the webcam."""

import csv
import os
import re
import shlex
import subprocess
import time

from fanlight.demo.cast import id_photo
from services import PASSWORD
from support import FANLIGHT, ROOT, save

PAGE = (ROOT / "docs/first-register.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_page_s_commands_lead_to_the_register_that_it_shows(tmp_path, clip):
    installing, *steps = blocks("sh")
    assert installing == "./install\nsource .venv/bin/activate\n"  # which tests/run has done
    save(tmp_path / "photos/007123.jpg", id_photo("amber"))
    save(tmp_path / "photos/007124.jpg", id_photo("blue"))
    command = f"""fanlight() {{
        if [ "$1" = run ]; then set -- "$@" --source {shlex.quote(str(clip))} --port 0; fi
        printf '%s\\n' '{PASSWORD}' '{PASSWORD}' | {shlex.join(FANLIGHT)} "$@"
    }}
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("FANLIGHT_", "XDG_"))}
    about_noon = f"TEST{time.gmtime().tm_hour - 12:+}"  # so that the lesson does not cross midnight

    done = subprocess.run(
        ["bash", "-ec", command + "".join(steps)],
        cwd=tmp_path,
        env=environment | {"HOME": str(tmp_path), "TZ": about_noon},
        capture_output=True,
        text=True,
        start_new_session=True,  # without a terminal, the passwords are read from the pipe
    )

    assert done.returncode == 0, done.stderr
    (shown,) = blocks("text")
    assert shown in re.sub(r"seen at \d\d:\d\d", "seen at 09:03", done.stdout)
    with (tmp_path / "maths.csv").open(encoding="utf-8-sig") as file:
        marks = {row["name"]: row["mark"] for row in csv.DictReader(file)}
    assert marks == {"Amber coat": "present", "Blue coat": "absent", "Grey coat": "present"}
