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
    copy = shutil.copytree(ANSIBLE, tmp_path / "ansible", ignore=shutil.ignore_patterns("inventory", "build"))
    shutil.copytree(copy / "example", copy / "inventory")
    done = run("ansible-lint", "--offline", "--nocolor", "--strict", "--profile=production", cwd=copy)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"in (\d+) files processed", done.stdout + done.stderr)[1]) > 15


@pytest.mark.skipif(not shutil.which("systemd-analyze") and not os.environ.get("CI"), reason="systemd is absent")
@pytest.mark.parametrize("unit", ["fanlight-door.service", "fanlight-hub.service"])
def test_systemd_accepts_the_unit_and_finds_it_hardened(unit, tmp_path):
    file = shutil.copytree(ROOT / "firmware/systemd", tmp_path / "units") / unit
    file.write_text(file.read_text().replace("/opt/fanlight/current/venv/bin", str(TOOLS)))
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", file)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    rated = run("systemd-analyze", "security", "--offline=yes", "--threshold=30", file)
    assert rated.returncode == 0, rated.stdout + rated.stderr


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
def test_the_lock_satisfies_pyproject_and_leaves_numpy_to_apt(system, numpy):
    lock = (ROOT / f"deploy/locks/{system}.txt").read_text()
    locked = dict(re.findall(r"^(\S+)==(\S+) \\\n +--hash=", lock, re.MULTILINE))
    assert "numpy" not in locked
    assert "://" not in lock
    locked["numpy"] = numpy
    needs = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    unmet = [
        str(need)
        for need in needs
        if (name := canonicalize_name(need.name)) not in locked or locked[name] not in need.specifier
    ]
    assert unmet == [], "run deploy/locks/update"
