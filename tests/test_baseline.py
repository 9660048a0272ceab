"""Accuracy on the research data, by its own scorer, against the bars in baseline.toml."""

import json
import shlex
import subprocess
import sys
import tomllib

import pytest

from support import FANLIGHT, ROOT, SHARED, needs_shared

pytestmark = needs_shared
BASELINE = tomllib.loads((ROOT / "tests/baseline.toml").read_text())


@pytest.mark.parametrize("test", BASELINE)
def test_accuracy_has_not_fallen(test):
    command = [sys.executable, "-B", SHARED / "tools/score.py", *test.split(), "--command", shlex.join(FANLIGHT)]
    scored = json.loads(subprocess.run(command, cwd=SHARED, check=True, stdout=subprocess.PIPE).stdout)
    for figures in scored.values() if test == "groups" else [scored]:
        assert all(figures[name] >= bar for name, bar in BASELINE[test]["least"].items()), figures
        assert all(figures[name] <= bar for name, bar in BASELINE[test]["most"].items()), figures


@pytest.mark.parametrize("video", ["empty.mp4", "cars.mp4"])
def test_a_scene_without_people_gives_no_passage(cli, video):
    assert cli.lines("run", "--source", SHARED / "data/door" / video, "--no-web") == []


def test_the_whole_crowd_came_through_and_none_is_held(new_cli):
    new_cli("enroll", SHARED / "data/door/portraits", "--consent", "benchmark")
    found = new_cli.lines("run", "--source", SHARED / "data/door/crowd.mp4", "--no-web")
    assert not any(passage["held"] for passage in found)
    entered = [passage["entered"] for passage in found if passage["person"]]
    assert len(entered) >= 23
    assert all(entered)
