"""Test hosts that boot a real systemd and are reached by SSH, on a network that leads nowhere else."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager, nullcontext
from pathlib import Path

from cards import Card
from containers import nspawn
from pi_os import dress_as_a_pi
from systems import run, stock_root

from support import eventually

LAN = f"fanlight-{os.getpid()}"
ON_LAN = "ip", "netns", "exec", LAN
SSH_OPTIONS = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR -o ConnectTimeout=60"
REBOOT = 133  # how systemd-nspawn ends when its container asks for one
PATIENCE = 900  # seconds, which only a loaded machine needs
ONLY_STATUS = "--output", os.devnull, "--write-out", "%{http_code}"
CARD_SIZE = "3G"
STICK = Path("/dev/disk/by-id/usb-Generic_Flash_Disk-0:0-part1")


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
    """A hub lives in a folder. A Pi lives on a card, which is mounted only while it is on."""

    def __init__(self, folder, name, number, system, is_pi):
        self.name, self.address, self.system = name, f"10.84.70.{number}", system
        self.root, self._key, self.boots = folder / name, folder / "key", 0
        self.card, self._is_power_cut = None, False
        run("cp", "-a", stock_root(system), self.root)
        run("chroot", self.root, "useradd", "--create-home", "pi")
        self.write("home/pi/.ssh/authorized_keys", (folder / "key.pub").read_text())
        self.write("etc/sudoers.d/pi", "pi ALL=(ALL) NOPASSWD: ALL\n")
        self.write("etc/hostname", f"{name}\n")
        self.write("etc/hosts", f"127.0.0.1 localhost {name}\n")
        self.write("etc/machine-id", os.urandom(16).hex() + "\n")
        with (self.root / "etc/pip.conf").open("a") as pip:
            pip.write("compile = false\n")  # which takes most of an installation's time
        if is_pi:
            dress_as_a_pi(self)
            # Some kernels let nothing turn this on while the card is mounted. check_kernels.py starts without it.
            self.card = Card(self.root.with_suffix(".img"), CARD_SIZE, self.root, "encrypt")
            shutil.rmtree(self.root)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    @contextmanager
    def booted(self):
        with namespace(f"{LAN}-{self.name}") as own, self.card.attached() if self.card else nullcontext():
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
        options = ["--boot", "--console=read-only", f"--network-namespace-path=/run/netns/{own}"]
        if self.card:
            options += [f"--bind={self.card.device}", f"--bind=/sys/fs/ext4/{self.card.device.name}:/srv/ext4"]
        status = REBOOT
        while status == REBOOT or self._is_power_cut:
            with (
                self.card.mounted(self.root) if self.card else nullcontext(),
                nspawn(self.root, self.system) as command,
                self.root.with_suffix(".log").open("a") as log,
            ):
                self._is_power_cut = False
                self._process = subprocess.Popen([*command, *options], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
                self.boots += 1
                status = self._process.wait()

    def cut_power(self):
        """It comes back at once, but this does not wait for the boot."""
        self.card.lose_power()
        boots, self._is_power_cut = self.boots, True
        for init in Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text().split():
            os.kill(int(init), signal.SIGKILL)
        eventually(lambda: self.boots > boots, PATIENCE)

    def reboot(self):
        boots = self.boots
        self("systemctl reboot", status=None)
        eventually(lambda: self.boots > boots, PATIENCE)
        self.wait_for_ssh()

    @contextmanager
    def unplugged(self):
        """Off the network."""
        run("ip", "-n", LAN, "link", "set", self.name, "down")
        try:
            yield
        finally:
            run("ip", "-n", LAN, "link", "set", self.name, "up")

    @contextmanager
    def with_stick(self, files):
        """A stick that holds these files, under the name that udev would give it."""
        with tempfile.TemporaryDirectory() as scratch:
            (content := Path(scratch) / "content").mkdir()
            for name, data in files.items():
                (content / name).write_bytes(data)
            with Card(Path(scratch) / "stick.img", "16M", content).attached() as stick:
                number = stick.device.stat().st_rdev
                self(f"mkdir -p {STICK.parent} && mknod {STICK} b {os.major(number)} {os.minor(number)}")
                yield
                self(f"rm -f {STICK}")

    def wait_for_ssh(self):
        eventually(lambda: self("echo up", status=None) == "up", PATIENCE, 1)

    def __call__(self, script, status=0):
        """Run a shell script as root. It is not on the command line, which sudo would log on the card."""
        return self.as_pi("sudo sh", status, f"{{ {script}\n}} </dev/null")

    def as_pi(self, command, status=0, given=""):
        ssh = "ssh", "-F", "none", "-i", self._key, *SSH_OPTIONS.split(), f"pi@{self.address}"
        return run(*ON_LAN, *ssh, command, status=status, input=given).strip()

    def lines(self, arguments):
        return [json.loads(line) for line in self(f"fanlight {arguments} --json").splitlines()]

    def service(self, fact):
        return self(f"systemctl show --value --property={fact} 'fanlight-*.service'")

    def _ask_page(self, path, *options):
        url = f"https://{self.address}:{8470 if self.card else 8471}{path}"
        curl = "curl", "--silent", "--insecure", "--noproxy", "*", "--max-time", 120, "--referer", url
        return run(*ON_LAN, *curl, *options, url, status=None)

    def health(self):
        """The status of /healthz, or 0."""
        return int(self._ask_page("/healthz", *ONLY_STATUS))

    def lets_in(self, password):
        """Whether the page signs `admin` in with it."""
        with tempfile.NamedTemporaryFile() as jar:
            cookies = "--cookie", jar.name, "--cookie-jar", jar.name
            token = re.search(r'name="csrf_token" value="(.+?)"', self._ask_page("/sign-in", *cookies))[1]
            fields = f"csrf_token={token}", "name=admin", f"password={password}"
            form = [part for field in fields for part in ("--data-urlencode", field)]
            return self._ask_page("/sign-in", *cookies, *form, *ONLY_STATUS) in ("302", "303")

    def becomes_healthy(self):
        eventually(lambda: self.health() == 200, PATIENCE, 1)

    def hits(self):
        return {hit["id"] for hit in self.lines("hits list")}

    def walk_past(self):
        """The hit that it makes."""
        before = self.hits()
        self("touch /srv/walk")
        (hit,) = eventually(lambda: self.hits() - before, PATIENCE, 3)
        return hit

    @property
    def release(self):
        return (self.root / "opt/fanlight/current").readlink()
