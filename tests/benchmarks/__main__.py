"""All benchmarks, or those named: `python tests/benchmarks [NAME]...`. Each result is a line of JSON.

Set FANLIGHT_PEER to the peer's command to measure it in the same run. Nothing else should be using the machine.
"""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "door",
    "photos",
    "cores",
    "descriptors",
    "expressions",
    "gallery",
    "growth",
    "pages",
    "live",
    "liveness",
    "stream",
    "fleet",
    "large_fleet",
    "large_pages",
    "door_pages",
    "registers",
    "office",
    "soak",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}; choose from {', '.join(NAMES)}")
runs = [subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]) for name in sys.argv[1:] or NAMES]
sys.exit(max(run.returncode != 0 for run in runs))
