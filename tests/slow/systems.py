"""Debian roots, packages and wheels for the two systems that Pi OS is built on. Downloads are kept between runs."""

import os
import re
import shutil
import subprocess
import sys
import zlib
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from first_release import COMMIT
from support import ROOT

CACHE = Path(os.environ["FANLIGHT_SLOW_CACHE"])
# What Pi OS Lite has from the start, and what the playbook asks apt for.
STOCK = "systemd-sysv,dbus,sudo,openssh-server,python3,procps,e2fsprogs"
WANTED = ["python3-apt", "python3-venv", "python3-numpy", "libopenblas0-pthread"]
OFFERED = [*WANTED, "clevis", "fscrypt", "postgresql", "systemd-zram-generator", "tang-common"]


class System(NamedTuple):
    name: str
    python: str
    numpy: str
    glibc: int

    @property
    def lock(self):
        return ROOT / f"deploy/locks/{self.name}.txt"

    def wheel_tags(self, machine):
        platforms = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, self.glibc + 1))]
        return [f"--python-version={self.python}", "--only-binary=:all:"] + [
            f"--platform={platform}_{machine}" for platform in platforms
        ]


BOOKWORM, TRIXIE = SYSTEMS = System("bookworm", "3.11", "1.24.2", 36), System("trixie", "3.13", "2.2.4", 41)


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=3600, **options)
    assert status in (None, done.returncode), (
        f"{done.args}\n{done.returncode}\n{done.stdout[-6000:]}\n{done.stderr[-3000:]}"
    )
    return done.stdout


def pip(*arguments):
    return run(sys.executable, "-m", "pip", *arguments)


@contextmanager
def making(folder):
    """A folder that appears only when it is whole."""
    part = folder.with_suffix(".part")
    shutil.rmtree(part, ignore_errors=True)
    part.mkdir(parents=True)
    yield part
    part.rename(folder)


def stock_root(system):
    """With the packages that the playbook wants downloaded, as a repository in /srv/debs, but not installed."""
    root = CACHE / f"{system.name}-amd64-{zlib.crc32(repr((STOCK, OFFERED)).encode()):x}"
    if not root.exists():
        with making(root) as part:
            run("debootstrap", "--variant=minbase", f"--include={STOCK}", system.name, part)
            download = "install", "--download-only", "--no-install-recommends", "--yes", *OFFERED
            for step in (["clean"], ["update"], download):
                run("chroot", part, "apt-get", *step)
            (part / "srv/debs").mkdir()
            for package in (part / "var/cache/apt/archives").glob("*.deb"):
                package.rename(part / "srv/debs" / package.name.replace("%3a", "-"))
            shutil.rmtree(part / "var/lib/apt/lists")
            (part / "etc/apt/sources.list").write_text("deb [trusted=yes] file:/srv/debs ./\n")
            (part / "etc/pip.conf").write_text("[global]\nno-index = true\nfind-links = /srv/wheels\n")
            index_packages(part)
    return root


def bootable_root(system):
    """With Debian's kernel, udev and fscrypt, for a virtual machine."""
    root = CACHE / f"{system.name}-bootable"
    if not root.exists():
        with making(root) as part:
            run("cp", "-aT", stock_root(system), part)
            shutil.rmtree(part / "srv/debs")
            (part / "etc/apt/sources.list").write_text(f"deb http://deb.debian.org/debian {system.name} main\n")
            settings = "MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\n"
            (part / "etc/initramfs-tools/conf.d").mkdir(parents=True)
            (part / "etc/initramfs-tools/conf.d/small").write_text(settings)
            (part / "etc/initramfs-tools/modules").write_text("virtio_pci\nvirtio_blk\next4\n")
            install = "install", "--no-install-recommends", "--yes", "fscrypt", "linux-image-amd64", "udev"
            for step in (["update"], install, ["clean"]):
                run("chroot", part, "apt-get", *step, input="")
    return root


def index_packages(root):
    (root / "srv/debs/Packages").write_text(run("dpkg-scanpackages", ".", cwd=root / "srv/debs"))


def arm_root(system):
    """Only unpacked, since its programs cannot run to configure it."""
    root = CACHE / f"{system.name}-arm64"
    if not root.exists():
        with making(root) as part:
            wanted = "--include=python3-numpy,libopenblas0-pthread"
            run(
                "debootstrap",
                "--download-only",
                "--arch=arm64",
                "--variant=minbase",
                wanted,
                system.name,
                part / "debs",
            )
            (part / "usr/lib").mkdir(parents=True)
            (part / "lib").symlink_to("usr/lib")
            for package in (part / "debs").rglob("*.deb"):
                run("sh", "-c", 'dpkg --fsys-tarfile "$0" | tar x --keep-directory-symlink -C "$1"', package, part)
            shutil.rmtree(part / "debs")
    return root


@cache
def wheels(system, machine, checkout=ROOT):
    """The folder of the locks' wheels, each checked against its hash."""
    folder = CACHE / f"{system.name}-{machine}-wheels"
    for lock in checkout.glob(f"deploy/locks/{system.name}*.txt"):
        pip("download", "--no-deps", "--require-hashes", "-r", lock, "-d", folder, *system.wheel_tags(machine))
    return folder


def pins(system):
    """The lock's versions, and the system's NumPy."""
    return [*re.findall(r"^\S+==\S+", system.lock.read_text(), re.MULTILINE), f"numpy=={system.numpy}"]


def copy_checkout(folder):
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def released_checkout(folder):
    folder.mkdir()
    run("sh", "-c", 'git archive "$0" | tar x -C "$1"', COMMIT, folder, cwd=ROOT)
    return folder
