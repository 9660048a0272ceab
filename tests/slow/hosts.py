"""Test hosts that boot a real systemd and are reached by SSH, on a network that leads nowhere else."""

import json
import os
import shlex
import shutil
import subprocess
import threading
from contextlib import contextmanager

from containers import nspawn
from systems import index_packages, run, stock_root

from support import ROOT, eventually

LAN = f"fanlight-{os.getpid()}"
ON_LAN = "ip", "netns", "exec", LAN
SSH_OPTIONS = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR -o ConnectTimeout=5"
REBOOT = 133  # how systemd-nspawn ends when its container asks for one


@contextmanager
def namespace(name):
    run("ip", "netns", "add", name)
    try:
        run("ip", "-n", name, "link", "set", "lo", "up")
        yield name
    finally:
        run("ip", "netns", "delete", name)


@contextmanager
def network():
    with namespace(LAN):
        run("ip", "-n", LAN, "link", "add", "switch", "up", "type", "bridge")
        run("ip", "-n", LAN, "address", "add", "10.84.70.1/24", "dev", "switch")
        yield


class Host:
    def __init__(self, folder, name, number, system, is_pi):
        self.name, self.address, self.system = name, f"10.84.70.{number}", system
        self.root, self._key, self.boots = folder / name, folder / "key", 0
        run("cp", "-a", stock_root(system), self.root)
        run("chroot", self.root, "useradd", "--create-home", "pi")
        self.write("home/pi/.ssh/authorized_keys", (folder / "key.pub").read_text())
        self.write("etc/sudoers.d/pi", "pi ALL=(ALL) NOPASSWD: ALL\n")
        self.write("etc/hostname", f"{name}\n")
        self.write("etc/hosts", f"127.0.0.1 localhost {name}\n")
        self.write("etc/machine-id", os.urandom(16).hex() + "\n")
        if is_pi:
            self._dress_as_a_pi()

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def _dress_as_a_pi(self):
        self.write("boot/firmware/config.txt", "dtparam=audio=on\n[cm4]\notg_mode=1\n")
        self.write("etc/tmpfiles.d/camera.conf", "c /dev/dma_heap/linux,cma 0660 root video - 1:3\n")
        self.write("srv/walk", "")
        camera = {
            "picamera2.py": (ROOT / "tests/slow/staged_camera.py").read_text(),
            "fake_picamera2.py": (ROOT / "tests/fake_picamera2.py").read_text(),
            "libcamera.py": "from fake_picamera2 import libcamera\nglobals().update(vars(libcamera))\n",
        }
        for package, modules in {"python3-picamera2": camera, "python3-lgpio": {}}.items():
            fields = f"Package: {package}\nVersion: 0\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n"
            self.write("srv/package/DEBIAN/control", fields)
            for name, text in modules.items():
                self.write(f"srv/package/usr/lib/python3/dist-packages/{name}", text)
            run("dpkg-deb", "--build", self.root / "srv/package", self.root / "srv/debs")
            shutil.rmtree(self.root / "srv/package")
        index_packages(self.root)

    @contextmanager
    def booted(self):
        with namespace(f"{LAN}-{self.name}") as own:
            run("ip", "-n", LAN, "link", "add", self.name, "type", "veth", "peer", "eth0", "netns", own)
            run("ip", "-n", LAN, "link", "set", self.name, "master", "switch", "up")
            run("ip", "-n", own, "address", "add", f"{self.address}/24", "dev", "eth0")
            run("ip", "-n", own, "link", "set", "eth0", "up")
            power = threading.Thread(target=self._keep_on, args=(own,))
            power.start()
            try:
                self.wait_for_ssh()
                yield self
            finally:
                self._process.terminate()
                power.join()

    def _keep_on(self, own):
        status = REBOOT
        while status == REBOOT:
            with nspawn(self.root, self.system) as command, self.root.with_suffix(".log").open("a") as log:
                options = "--boot", "--console=read-only", f"--network-namespace-path=/run/netns/{own}"
                self._process = subprocess.Popen([*command, *options], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
                self.boots += 1
                status = self._process.wait()

    def wait_for_ssh(self):
        eventually(lambda: self("echo up", status=None) == "up", 120)

    def __call__(self, script, status=0):
        """Run a shell script as root."""
        ssh = "ssh", "-F", "none", "-i", self._key, *SSH_OPTIONS.split(), f"pi@{self.address}"
        return run(*ON_LAN, *ssh, f"sudo sh -c {shlex.quote(script)}", status=status, input="").strip()

    def lines(self, arguments):
        return [json.loads(line) for line in self(f"fanlight {arguments} --json").splitlines()]

    def service(self, fact):
        return self(f"systemctl show --value --property={fact} 'fanlight-*.service'")

    @property
    def release(self):
        return (self.root / "opt/fanlight/current").readlink()
