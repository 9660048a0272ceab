"""Runs a root under systemd-nspawn, in a control group of its own, whether or not this machine runs systemd."""

import os
from contextlib import contextmanager
from pathlib import Path

from systems import run, wheels


@contextmanager
def nspawn(root, system):
    """Yields the start of the command line."""
    name = f"fanlight-{os.getpid()}-{root.name}"
    group = Path(run("findmnt", "--types=cgroup2", "--first-only", "--noheadings", "--output=TARGET").strip()) / name
    group.mkdir()
    try:
        yield [
            *("sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs"),
            *("env", "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1", "SYSTEMD_NSPAWN_TMPFS_TMP=0"),  # the tests outgrow a tmpfs
            *("systemd-nspawn", "--register=no", "--keep-unit"),
            *(f"--directory={root}", f"--machine={name}", f"--hostname={root.name}", "--link-journal=no"),
            f"--bind-ro={wheels(system, 'x86_64')}:/srv/wheels",
        ]
    finally:
        for each in {group, *Path("/sys/fs/cgroup").glob(f"*/{name}")}:
            run("find", each, "-depth", "-type", "d", "-delete", status=None)
