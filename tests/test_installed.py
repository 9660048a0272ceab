import json
import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_alone_runs_the_demo_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {
            "fanlight",
            "fanlight_models",
            "fanlight_web",
        }
        assert {"fanlight_web/templates/overview.html", "fanlight_web/static/live.js"} <= set(wheel.namelist())
    # `-m` looks in the working folder first, so this runs the unpacked wheel, not the checkout.
    demo = [sys.executable, "-m", "fanlight", "demo", "--seconds", "4.5", "--port", "0", "--json"]
    printed = subprocess.run(demo, cwd=tmp_path, check=True, capture_output=True).stdout
    assert json.loads(printed.splitlines()[0])["person"] == "Amber coat"
