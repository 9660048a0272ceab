"""The first release: the files that it made, and its own code, to run beside today's."""

import io
import shutil
import subprocess
import zipfile

import pytest

from support import ROOT, Cli

COMMIT = "71c8be4"
FILES = ROOT / "tests" / "released"


def data_folder(name, folder):
    """Unpack the `hub` or the `door`. `released/make.py` says what is in them."""
    shutil.unpack_archive(FILES / f"{name}.zip", folder)
    return Cli(folder)


def released_cli(data, scratch):
    """The first release's command, from the repository's history."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", COMMIT, "edge", "web", "models/fanlight_models"],
        cwd=ROOT,
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip("this copy of the repository lacks the first release")
    with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch)
    cli = Cli(data)
    cli.environment["PYTHONPATH"] = ":".join(str(scratch / part) for part in ("edge", "web", "models"))
    return cli
