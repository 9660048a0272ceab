"""What the benchmarks share. Import it first: it holds NumPy to one thread, and puts the tests' helpers in reach."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
sys.path.append(str(Path(__file__).parents[1]))

SHARED = Path(__file__).parents[3] / "shared"
CROWD = SHARED / "data/door/crowd.mp4"
PEER = os.environ.get("FANLIGHT_PEER")


def report(**figures):
    print(json.dumps(figures), flush=True)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="fanlight-benchmark-") as folder:
        yield Path(folder)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def cpu_ms(action, items):
    """The results, and the mean milliseconds of CPU time for each."""
    start = time.process_time()
    results = [action(item) for item in items]
    return results, round(1000 * (time.process_time() - start) / len(items), 3)


# A child's peak memory starts from its parent's, so it is started by a small go-between.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
cpu_s = usage.ru_utime + usage.ru_stime
print(os.waitstatus_to_exitcode(status), cpu_s, usage.ru_maxrss / 1024, time.perf_counter() - start)
"""


def cost(data, *command):
    """The CPU seconds and peak memory of a command, on this data folder."""
    command = ("env", f"FANLIGHT_DATA={data}", *command)
    status, cpu_s, peak_mb, wall_s = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *map(str, command)]
    ).split()
    assert int(status) in (0, 3), command[:6]
    return {"cpu_s": round(float(cpu_s), 2), "peak_mb": round(float(peak_mb)), "wall_s": round(float(wall_s), 2)}


def score(test, command, *options):
    scorer = [sys.executable, "-B", SHARED / "tools/score.py", test, "--command", command, *options]
    return json.loads(subprocess.check_output(scorer, stderr=subprocess.DEVNULL))
