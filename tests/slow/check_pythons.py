"""The core tests on each system's own Python, NumPy and SQLite, with the locked dependencies."""

import os
import re
import shlex
import sys

import pytest
from containers import nspawn
from systems import BOOKWORM, TRIXIE, WANTED, copy_checkout, pins, pip, run, stock_root, wheels

from support import ROOT

CORE = ["agent", "capture", "core", "expression", "features", "gallery", "harvest", "hub", "models", "store", "sync"]
NEEDS_A_BROKER = "tests/sync/test_listeners.py"
TOOLS = ["hypothesis", "matplotlib", "psycopg[binary,pool]", "pytest", "scikit-image", "scikit-learn", "tomlkit"]
VERSIONS = (
    "import sys, numpy, fanlight.core.network as network;"
    "print(*sys.version_info[:2], sep='.'); print(numpy.__version__, network.Interpreter.__module__)"
)


@pytest.mark.parametrize(
    ("system", "runtime"), [(BOOKWORM, "tflite_runtime"), (TRIXIE, "ai_edge_litert")], ids=["bookworm", "trixie"]
)
def test_the_core_tests_pass(system, runtime, tmp_path):
    root, work = tmp_path / system.name, copy_checkout(tmp_path / "work")
    run("cp", "-a", stock_root(system), root)
    is_old = runtime == "tflite_runtime"
    wanted = [*TOOLS, *["tflite-runtime==2.14.0"] * is_old]
    (work / "pins.txt").write_text("\n".join(pin for pin in pins(system) if not (is_old and "litert" in pin)))
    found = "--find-links", wheels(system, "x86_64"), "-c", work / "pins.txt"
    pip("download", *wanted, "-d", work / "tools", *found, *system.wheel_tags("x86_64"))
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=work)
    folders = [f"tests/{name}" for name in CORE if (ROOT / "tests" / name).is_dir()]
    script = f"""
        set -e
        export OPENBLAS_NUM_THREADS=1 DEBIAN_FRONTEND=noninteractive
        apt-get update -qq && apt-get install -y -qq --no-install-recommends {" ".join(WANTED)} postgresql >/dev/null
        ln -s /bin/false /usr/local/bin/git  # the copy has no history, so the tests that need it are skipped
        python3 -m venv --system-site-packages /venv
        /venv/bin/pip install -q --find-links tools -r pins.txt {shlex.join(wanted)}
        /venv/bin/pip install -q --no-deps dist/*.whl
        /venv/bin/python -c "{VERSIONS}"
        /venv/bin/pytest -q --tb=short --disable-warnings --ignore={NEEDS_A_BROKER} {" ".join(folders)}
    """
    with nspawn(root, system) as command:
        options = "--private-network", "--console=pipe", "--as-pid2", f"--bind={work}:/work", "--chdir=/work"
        output = run(*command, *options, "sh", "-c", script, input="")
    assert f"{system.python}\n{system.numpy} {runtime}.interpreter\n" in output
    print(output.splitlines()[-1])


def test_the_oldest_litert_that_may_be_installed_computes_the_networks_rightly(tmp_path):
    (oldest,) = re.findall(r'"ai-edge-litert>=([\d.]+)"', (ROOT / "pyproject.toml").read_text())
    pip("install", "--no-deps", "--target", tmp_path, f"ai-edge-litert=={oldest}")
    run(sys.executable, "-m", "pytest", "tests/models", cwd=ROOT, env=os.environ | {"PYTHONPATH": str(tmp_path)})
