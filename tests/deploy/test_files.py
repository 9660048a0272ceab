"""What can be checked of firmware/ and deploy/ without a host. tests/slow/ runs them on real ones."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from fanlight.core.settings_sources import read_settings
from support import ROOT

ANSIBLE, TOOLS = ROOT / "deploy/ansible", Path(sys.executable).parent


def run(*command, **options):
    environment = os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    return subprocess.run(command, env=environment, input="", capture_output=True, text=True, **options)


def test_ansible_lint_s_production_profile_finds_nothing(tmp_path):
    copy = shutil.copytree(
        ANSIBLE, tmp_path / "ansible", ignore=shutil.ignore_patterns("inventory", "build", "secrets")
    )
    shutil.copytree(copy / "example", copy / "inventory")
    done = run("ansible-lint", "--offline", "--nocolor", "--strict", "--profile=production", cwd=copy)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"in (\d+) files processed", done.stdout + done.stderr)[1]) > 15


@pytest.mark.skipif(not shutil.which("systemd-analyze") and not os.environ.get("CI"), reason="systemd is absent")
def test_systemd_accepts_the_units_and_finds_those_that_face_the_network_hardened(tmp_path):
    folder = shutil.copytree(ROOT / "firmware/systemd", tmp_path / "units")
    units = [file for file in folder.iterdir() if file.suffix in (".service", ".socket", ".timer")]
    for file in units:  # the programs are not installed here
        file.write_text(re.sub(r"(?m)^(Exec\w+=)\S+", r"\1/bin/true", file.read_text()))
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", *units)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    for name in ("fanlight-door", "fanlight-hub", "tang-fanlight@"):
        rated = run("systemd-analyze", "security", "--offline=yes", "--threshold=30", folder / f"{name}.service")
        assert rated.returncode == 0, rated.stdout + rated.stderr


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], []),
        (["dtoverlay=i2c-rtc,ds3231"], ["dtoverlay=i2c-rtc,ds3231"]),
        (["dtoverlay=arducam-64mp"], ["camera_auto_detect=0", "dtoverlay=arducam-64mp"]),
        (["[pi5]", "dtoverlay=imx290,cam0"], ["camera_auto_detect=0", "[pi5]", "dtoverlay=imx290,cam0"]),
        ("dtoverlay=ov9281\n", ["camera_auto_detect=0", "dtoverlay=ov9281"]),
        (["camera_auto_detect=1", "dtoverlay=imx519"], ["camera_auto_detect=1", "dtoverlay=imx519"]),
        (["camera_auto_detect=0", "dtoverlay=rare"], ["camera_auto_detect=0", "dtoverlay=rare"]),
    ],
)
def test_another_maker_s_camera_overlay_turns_detection_off_and_nothing_forces_it_on(lines, expected):
    with_boot_lines = runpy.run_path(ANSIBLE / "filter_plugins/boot.py")["with_boot_lines"]
    block = with_boot_lines((ROOT / "firmware/config.txt").read_text(), lines).splitlines()
    assert [line for line in block if not line.startswith("#")] == ["[all]", "dtparam=watchdog=on", *expected]


@pytest.mark.parametrize("profile", sorted((ROOT / "firmware/cameras").iterdir()), ids=lambda file: file.stem)
def test_each_camera_profile_is_valid_settings_and_documented(profile):
    read_settings(profile)
    assert f"`{profile.stem}`" in (ROOT / "docs/rollout.md").read_text()


def test_each_variable_is_documented():
    defaults = "".join(file.read_text() for file in ANSIBLE.glob("roles/*/defaults/main.yml"))
    manual = (ROOT / "docs/rollout.md").read_text()
    assert [name for name in re.findall(r"^(\w+):", defaults, re.MULTILINE) if f"`{name}" not in manual] == []


def test_settings_reach_the_host_as_they_were_written():
    settings = {"source": 'rtsp://a:"\\\n😀@b', "page": {"names": ["é"]}, "zone": [[0, 0.5]], "mqtt": {"a b": True}}
    assert tomllib.loads(runpy.run_path(ANSIBLE / "filter_plugins/toml.py")["to_toml"](settings)) == settings


@pytest.mark.parametrize(("system", "numpy"), [("bookworm", "1.24.2"), ("trixie", "2.2.4")])
@pytest.mark.parametrize("extra", [None, "postgres"])
def test_the_lock_satisfies_pyproject_and_leaves_numpy_to_apt(system, numpy, extra):
    lock = (ROOT / "deploy/locks" / (f"{system}-{extra}.txt" if extra else f"{system}.txt")).read_text()
    locked = dict(re.findall(r"^(\S+)==(\S+) \\\n +--hash=", lock, re.MULTILINE))
    assert "numpy" not in locked
    assert "://" not in lock
    locked["numpy"] = numpy
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = map(Requirement, project["optional-dependencies"][extra] if extra else project["dependencies"])
    left_out = (ROOT / "deploy/locks/left-out.txt").read_text().splitlines()
    unmet = [
        str(need)
        for need in needs
        if need.name not in left_out
        if (name := canonicalize_name(need.name)) not in locked or locked[name] not in need.specifier
    ]
    assert unmet == [], "run deploy/locks/update"
