"""Makes a Debian root look like Pi OS to the playbook, with stand-ins for the packages that need a Pi."""

import shutil

from systems import BOOKWORM, index_packages, run

from support import ROOT

MODULES = "usr/lib/python3/dist-packages"
CONFIG = "dtparam=audio=on\ncamera_auto_detect=1\n[cm4]\notg_mode=1\n"
# Only the system's Python sees it; a release's venv has the real one.
GPIOZERO = """
from pathlib import Path

class LED:
    def __init__(self, pin):
        self.shown = Path(f"/run/light-{pin}")

    def blink(self, on_time, off_time):
        self.shown.write_text(f"{on_time} {off_time}")

    def close(self):
        self.shown.unlink()
"""
# A container sees this machine's swap, and may not change its card's ext4 settings.
KERNEL_FILES = """
[Unit]
DefaultDependencies=no
Before=sysinit.target

[Service]
Type=oneshot
ExecStart=mount --bind /srv/swaps /proc/swaps
ExecStart=sh -c 'mount --bind /srv/ext4 /sys/fs/ext4/$(basename $(findmnt -no SOURCE /))'

[Install]
WantedBy=sysinit.target
"""


def _package(host, name, files):
    fields = f"Package: {name}\nVersion: 0\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n"
    for path, text in {"DEBIAN/control": fields, **files}.items():
        host.write(f"srv/package/{path}", text)
    run("dpkg-deb", "--build", host.root / "srv/package", host.root / "srv/debs")
    shutil.rmtree(host.root / "srv/package")


def dress_as_a_pi(host):
    host.write("boot/firmware/config.txt", CONFIG)
    host.write("etc/fstab", "proc /proc proc defaults 0 0\n/var/extra-swap none swap sw 0 0\n")
    host.write("etc/tmpfiles.d/camera.conf", "c /dev/dma_heap/linux,cma 0660 root video - 1:3\n")
    host.write("srv/walk", "")
    host.write("srv/swaps", "Filename Type Size Used Priority\n")
    host.write("etc/systemd/system/kernel-files.service", KERNEL_FILES)
    run("chroot", host.root, "systemctl", "enable", "kernel-files")
    camera = {
        f"{MODULES}/picamera2.py": (ROOT / "tests/slow/staged_camera.py").read_text(),
        f"{MODULES}/fake_picamera2.py": (ROOT / "tests/fake_picamera2.py").read_text(),
        f"{MODULES}/libcamera.py": "from fake_picamera2 import libcamera\nglobals().update(vars(libcamera))\n",
    }
    _package(host, "python3-picamera2", camera)
    _package(host, "python3-lgpio", {})
    _package(host, "python3-gpiozero", {f"{MODULES}/gpiozero.py": GPIOZERO})
    if host.system == BOOKWORM:
        _package(host, "dphys-swapfile", {"etc/dphys-swapfile": "CONF_SWAPSIZE=200\n"})
        run("chroot", host.root, "dpkg", "--install", "/srv/debs/dphys-swapfile_0_all.deb")
    index_packages(host.root)
