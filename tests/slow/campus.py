"""A hub, two doors, and a checkout with an inventory for them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from hosts import ON_LAN, SSH_OPTIONS, Host
from systems import BOOKWORM, TRIXIE, copy_checkout, run

TOOLS = Path(sys.executable).parent
PASSWORD = "a {{ long }} $HOME 'password'"
MIGRATION = """

@migrations()
def add_{0}(db):
    db.execute("alter table hits add column {0} text")
"""


class College:
    def __init__(self, folder):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        self.hub = Host(folder, "hub", 10, TRIXIE, is_pi=False)
        self.gate = Host(folder, "gate", 11, BOOKWORM, is_pi=True)
        self.library = Host(folder, "library", 12, TRIXIE, is_pi=True)
        self.hosts = self.hub, self.gate, self.library
        self.folder, self.checkout = folder, copy_checkout(folder / "checkout")
        self.ansible = self.checkout / "deploy/ansible"
        inventory = shutil.copytree(self.ansible / "example", self.ansible / "inventory")
        (folder / "vault-password").write_text("vault password")
        self._vault = f"--vault-password-file={folder / 'vault-password'}"
        vault = inventory / "group_vars/all/vault.yml"
        vault.write_text(vault.read_text().replace('""', json.dumps(PASSWORD)))
        run(TOOLS / "ansible-vault", "encrypt", self._vault, vault, input="")
        doors = {door.name: {"ansible_host": door.address} for door in (self.gate, self.library)}
        doors["library"] |= {"door_camera_profiles": ["noir-2", "zero-2-w"]}
        hubs = {"hub": {"ansible_host": self.hub.address}}
        (inventory / "hosts.yml").write_text(json.dumps({"hubs": {"hosts": hubs}, "doors": {"hosts": doors}}))
        self.variables = {
            "ansible_ssh_private_key_file": str(folder / "key"),
            "ansible_ssh_common_args": SSH_OPTIONS,
            "ansible_ssh_args": "-o ControlMaster=auto -o ControlPersist=20s -o ServerAliveInterval=5",
            "fanlight_expressions": False,
            "fanlight_trial_seconds": 5,
            "door_settings": {"camera": {"size": [800, 600]}},
        }

    def start(self, *arguments, book="site.yml", **variables):
        command = TOOLS / "ansible-playbook", book, self._vault, "-e", json.dumps(self.variables | variables)
        return subprocess.Popen(
            [*ON_LAN, *command, "-v", *arguments],
            cwd=self.ansible,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def play(self, *arguments, status=0, **variables):
        playing = self.start(*arguments, **variables)
        text, _ = playing.communicate()
        with (self.folder / "ansible.log").open("a") as log:
            log.write(text)
        assert playing.returncode == status, text[-8000:]
        assert "$HOME" not in text, "the password was printed"
        recap = (line.split() for line in text.rpartition("PLAY RECAP")[2].splitlines()[1:] if line)
        return SimpleNamespace(text=text, changed={words[0]: words[3] != "changed=0" for words in recap})

    def edit(self, path, change):
        file = self.checkout / path
        before = file.read_text()
        assert change(before) != before
        file.write_text(change(before))
        return lambda: file.write_text(before)

    def add_migration(self, name):
        return self.edit("edge/fanlight/store/migrations/hits.py", lambda text: text + MIGRATION.format(name))
