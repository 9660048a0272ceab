"""The locked wheels and Debian's arm64 Python and NumPy, on an emulated Cortex-A53: the Zero 2 W's, and the oldest."""

import json
import os
import re
import sys
import tomllib

import cv2
import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from systems import SYSTEMS, arm_root, pins, pip, run, wheels

from fanlight.demo.cast import id_photo
from support import ENROLLED, ROOT, STRANGERS

PI_5_PAGE = 16384
CORTEX_A53 = """processor\t: {}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd03
CPU revision\t: 4

"""


@pytest.fixture(scope="module", params=SYSTEMS, ids=lambda system: system.name)
def system(request):
    return request.param


@pytest.fixture(scope="module")
def packages(system, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    offline = "--no-index", "--find-links", wheels(system, "aarch64")
    pip(
        "install",
        "--no-deps",
        "--no-compile",
        "--ignore-requires-python",
        "-t",
        folder,
        "-r",
        system.lock,
        *offline,
        *system.wheel_tags("aarch64"),
    )
    return folder


@pytest.fixture(scope="module")
def arm_python(system, packages):
    root = arm_root(system)
    # LiteRT picks its kernels by this file, and crashes on an x86's.
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(CORTEX_A53.format, range(os.cpu_count()))))
    path = ":".join(map(str, [ROOT / "edge", ROOT / "web", ROOT / "models", packages]))
    libraries = root / "usr/lib/aarch64-linux-gnu"
    return [
        *("env", "-i", "OPENBLAS_NUM_THREADS=1", f"PYTHONPATH={path}"),
        *("qemu-aarch64-static", "-cpu", "cortex-a53", "-L", root),
        *("-E", f"LD_LIBRARY_PATH={libraries}/openblas-pthread:{libraries}", root / f"usr/bin/python{system.python}"),
    ]


def test_fanlight_resolves_to_the_locked_aarch64_wheels_and_no_others(system, tmp_path):
    (tmp_path / "pins.txt").write_text("\n".join(pins(system)))
    found = "--find-links", wheels(system, "aarch64"), "-c", tmp_path / "pins.txt"
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    left_out = (ROOT / "deploy/locks/left-out.txt").read_text().splitlines()
    pip(
        "download",
        *(need for need in needs if Requirement(need).name not in left_out),
        "-d",
        tmp_path,
        *found,
        *system.wheel_tags("aarch64"),
    )
    resolved = {"{}=={}".format(*parse_wheel_filename(wheel.name)) for wheel in tmp_path.glob("*.whl")}
    assert resolved == set(pins(system))


def test_every_library_loads_on_a_pi_5(packages):
    def alignments(library):
        return [int(size, 16) for size in re.findall(r"^ +LOAD .* (0x\w+)$", run("readelf", "-lW", library), re.M)]

    libraries = [file for file in packages.rglob("*.so*") if re.search(r"\.so(\.\d+)*$", file.name)]
    assert len(libraries) > 100
    assert [library.name for library in libraries if min(alignments(library)) < PI_5_PAGE] == []


def test_the_fixed_point_descriptors_are_bit_identical(system, arm_python, tmp_path):
    random = np.random.default_rng(0)
    faces = {role: cv2.cvtColor(id_photo(role)[90:218, 108:212], cv2.COLOR_BGR2GRAY) for role in ENROLLED + STRANGERS}
    noises = {f"noise to {top}": random.integers(0, top, (128, 104), dtype=np.uint8) for top in (1, 2, 6, 64, 256)}
    np.savez(tmp_path / "pictures.npz", **faces, **noises, harsh=noises["noise to 2"] * 255)
    script = ROOT / "tests/slow/descriptors.py", tmp_path / "pictures.npz"
    here, there = json.loads(run(sys.executable, *script)), json.loads(run(*arm_python, *script))
    assert (here["machine"], there["machine"], there["numpy"]) == ("x86_64", "aarch64", system.numpy)
    assert there["digests"] == here["digests"]


def test_a_gallery_made_on_x86_names_the_same_people_on_arm(arm_python, cli, clip):
    command = "run", "--source", clip, "--no-web"
    here = cli.lines(*command)
    there = run(*arm_python, "-m", "fanlight", *command, "--json", "--data", cli.data).splitlines()
    there = [json.loads(line) for line in there]
    assert [each["person"] for each in there] == [each["person"] for each in here] == ["amber", None]
    assert there[0]["score"] == pytest.approx(here[0]["score"], abs=0.03)
