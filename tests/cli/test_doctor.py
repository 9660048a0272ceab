import json
import os
import shutil
import subprocess

from fanlight.agent import doctor
from fanlight.core import models
from fanlight.core.machine import Machine
from services import free_port, join
from support import FANLIGHT


def faults(cli):
    return {line["name"]: line["text"] for line in cli.lines("doctor", status=1) if not line["ok"]}


def test_a_sound_door_passes_and_is_timed(cli, clip):
    (cli.data / "settings.toml").write_text(f'source = "{clip}"')
    # Its status is not checked, since this machine's clock, heat and load count too.
    done = subprocess.run([*FANLIGHT, "doctor", "--json"], env=cli.environment, capture_output=True)
    checks = {line["name"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert all(checks[name]["ok"] for name in ("Imports", "Models", "Database", "Disk", "Camera", "Hub"))
    assert "of one core" in checks["Speed"]["text"]


def test_no_camera_no_hub_and_a_damaged_database_are_each_named(cli, new_cli):
    join(cli.data, new_cli.data, f"http://127.0.0.1:{free_port()}")
    (new_cli.data / "settings.toml").write_text('source = "97"')
    found = faults(new_cli)
    assert ("No camera" in found["Camera"], "Cannot reach the hub" in found["Hub"]) == (True, True)
    (new_cli.data / "fanlight.db").write_bytes(b"scrambled" * 999)
    assert "fanlight restore" in faults(new_cli)["Database"]


def test_a_library_that_does_not_load_is_named(cli, tmp_path):
    (tmp_path / "cv2.py").write_text("raise ValueError('numpy.dtype size changed')")
    cli.environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    assert "cv2 does not load: numpy.dtype" in faults(cli)["Imports"]


def test_a_damaged_model_is_named_though_a_door_would_start_without_it(cli, tmp_path):
    assert set(doctor.NETWORKS) == {file.stem for file in models.FOLDER.glob("*.tflite")}
    copy = shutil.copytree(models.FOLDER, tmp_path / "damaged/fanlight_models")
    os.truncate(copy / "teacher.tflite", 100_000)
    cli.environment["PYTHONPATH"] = os.pathsep.join([str(copy.parent), os.environ.get("PYTHONPATH", "")])
    assert "teacher is missing or damaged" in faults(cli)["Models"]


def test_throttling_is_put_in_words(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for flags, ok, words in (
        ("0x0", True, "None"),
        ("0x50005", False, "Now: under-voltage, throttling. Use the official"),
        ("0x80000", True, "Earlier: the heat limit"),
    ):
        (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho throttled={flags}\n")
        (tmp_path / "vcgencmd").chmod(0o755)
        check = Machine().checks()[-1]
        assert (check.ok, check.text.startswith(words)) == (ok, True)
