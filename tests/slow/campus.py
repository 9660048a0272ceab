"""A hub, two doors, and a checkout with an inventory for them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

from hosts import ON_LAN, PATIENCE, SSH_OPTIONS, Host, network
from systems import BOOKWORM, TRIXIE, copy_checkout, run

from support import eventually

TOOLS = Path(sys.executable).parent
PASSWORD = "a {{ long }} $HOME 'password'"
MIGRATION = """

@step
def add_{0}(db):
    db.define("alter table hits add column {0} text")
"""


class College:
    def __init__(self, folder, hub_system=TRIXIE):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        self.hub = Host(folder, "hub", 10, hub_system, is_pi=False)
        self.gate = Host(folder, "gate", 11, BOOKWORM, is_pi=True)
        self.library = Host(folder, "library", 12, TRIXIE, is_pi=True)
        self.hosts = self.hub, self.gate, self.library
        self.doors = self.gate, self.library
        self.folder, self.checkout = folder, copy_checkout(folder / "checkout")
        self.ansible = self.checkout / "deploy/ansible"
        inventory = shutil.copytree(self.ansible / "example", self.ansible / "inventory")
        (folder / "vault-password").write_text("vault password")
        self._vault = f"--vault-password-file={folder / 'vault-password'}"
        vault = inventory / "group_vars/all/vault.yml"
        vault.write_text(vault.read_text().replace('""', json.dumps(PASSWORD)))
        run(TOOLS / "ansible-vault", "encrypt", self._vault, vault, input="")
        doors = {door.name: {"ansible_host": door.address} for door in self.doors}
        doors["library"] |= {"door_camera_profiles": ["noir-2", "zero-2-w"], "door_boot_lines": ["dtoverlay=imx290"]}
        hubs = {"hub": {"ansible_host": self.hub.address}}
        (inventory / "hosts.yml").write_text(json.dumps({"hubs": {"hosts": hubs}, "doors": {"hosts": doors}}))
        self.variables = {
            "ansible_ssh_private_key_file": str(folder / "key"),
            "ansible_ssh_common_args": SSH_OPTIONS,
            "ansible_ssh_args": "-o ControlMaster=auto -o ControlPersist=60s -o ServerAliveInterval=30",
            "fanlight_expressions": False,
            "ansible_timeout": 120,
            "fanlight_health_seconds": 240,
            "fanlight_trial_seconds": 5,
            "door_settings": {"camera": {"size": [800, 600]}},
        }

    @contextmanager
    def running(self):
        with network(), ExitStack() as power:
            for host in self.hosts:
                power.enter_context(host.booted())
            yield self

    def secret(self, door, kind):
        """A door's key or password, as the playbook has kept it."""
        return (self.ansible / f"secrets/{door.name}.{kind}").read_text().strip()

    def _start(self, *arguments, book="site.yml", checkout=None, **variables):
        (given := self.folder / "variables.json").write_text(json.dumps(self.variables | variables))
        command = TOOLS / "ansible-playbook", book, self._vault, "-e", f"@{given}"
        return subprocess.Popen(
            [*ON_LAN, *command, "-v", "--diff", "-i", self.ansible / "inventory", *arguments],
            cwd=(checkout or self.checkout) / "deploy/ansible",
            # Every college has the same addresses, so none may use another's open SSH connections.
            env=os.environ | {"LC_ALL": "C.UTF-8", "ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def _logged(self, playing):
        with (self.folder / "ansible.log").open("a", buffering=1) as log:
            for line in playing.stdout:
                log.write(line)
                yield line

    @contextmanager
    def cut_off(self, task, *arguments, **variables):
        """A run that goes on from that task only until this block ends."""
        with self._start(*arguments, **variables) as playing:
            try:
                assert any(task in line for line in self._logged(playing)), "see ansible.log"
                yield
            finally:
                playing.terminate()

    def play(self, *arguments, status=0, on_trial=None, **variables):
        """`on_trial` is called while a new release is on trial, and the playbook stands still meanwhile."""
        playing = self._start(*arguments, **variables)
        text = ""
        with playing:
            for line in self._logged(playing):
                text += line
                if on_trial and "Let it run" in line:
                    playing.send_signal(signal.SIGSTOP)
                    try:
                        on_trial()
                    finally:
                        playing.send_signal(signal.SIGCONT)
        assert playing.returncode == status, text[-8000:]
        assert "$HOME" not in text, "the password was printed"
        for file in self.ansible.glob("secrets/*"):
            assert file.read_text().strip() not in text, f"{file.name} was printed"
        recap = (line.split() for line in text.rpartition("PLAY RECAP")[2].splitlines()[1:] if line)
        return SimpleNamespace(text=text, changed={words[0]: words[3] != "changed=0" for words in recap})

    def edit(self, path, change):
        file = self.checkout / path
        before = file.read_text()
        assert change(before) != before
        file.write_text(change(before))
        return lambda: file.write_text(before)

    def add_migration(self, name):
        last = max(self.checkout.glob("edge/fanlight/store/migrations/m[0-9]*.py"))
        return self.edit(last, lambda text: text + MIGRATION.format(name))

    def roll_back(self, host):
        """Roll out a release that migrates the data, takes a hit and then crashes, and check that no hit is lost."""
        release, hits = host.release, host.hits()

        def take_a_hit_and_crash():
            assert "written by a newer" in host(f"FANLIGHT_RELEASE={release} fanlight hits list 2>&1", status=1)
            hits.add(hit := self.gate.walk_past())
            eventually(lambda: hit in host.hits(), PATIENCE, 3)
            host("systemctl kill --signal=KILL 'fanlight-*.service'")

        undo = self.add_migration("doomed_column")
        played = self.play(f"--limit={host.name}", status=2, on_trial=take_a_hit_and_crash)
        undo()
        assert "back on its last good" in played.text
        assert (host.release, host.health(), host.hits()) == (release, 200, hits)
        assert host("grep -rl doomed_column /var/lib/fanlight", status=1) == "", "a copy of the data was left behind"
        hits.add(self.gate.walk_past())
        eventually(lambda: hits <= self.hub.hits(), PATIENCE, 3)
