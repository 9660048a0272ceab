"""What a container cannot show of sealing, in a virtual machine with each system's own kernel and udev."""

import re
import shutil

import pytest
from cards import Card
from systems import SYSTEMS, bootable_root, run

from support import ROOT

FILES = {
    "fanlight-seal": "usr/local/sbin",
    "fanlight_seal": "usr/local/lib/fanlight",
    "systemd/unseal-fanlight.service": "etc/systemd/system",
}
UNIT = """
[Unit]
SuccessAction=poweroff
FailureAction=poweroff

[Service]
ExecStart=sh -e /srv/script
StandardOutput=tty
StandardError=tty
TTYPath=/dev/ttyS0

[Install]
WantedBy=multi-user.target
"""
# The name is put together as it runs, so that the script itself does not hold it.
SCRIPT = """
if [ -e /etc/fanlight/seal.json ]; then
    systemctl start unseal-fanlight
    echo "OPENED $(cat /var/lib/fanlight/kept)"
else
    mkdir -p /var/lib/fanlight /etc/fanlight
    for file in /var/lib/fanlight/kept /var/tmp/deleted; do printf 'zephyrine-%s' quill > $file; done
    sync && rm /var/tmp/deleted
    echo "KEY $(fanlight-seal key)"
    echo '{"stick_file": "gate.key", "led_pin": null}' > /etc/fanlight/seal.json
    systemctl start unseal-fanlight
    while [ "$(fanlight-seal status)" != sealed ]; do systemctl is-active --quiet unseal-fanlight; sleep 10; done
    echo SEALED
fi
"""


def boot(system, card, *devices):
    """Runs the script, and returns what the serial port printed."""
    kernel, initrd = (next(bootable_root(system).glob(f"boot/{name}-*")) for name in ("vmlinuz", "initrd.img"))
    patience = "systemd.default_timeout_start_sec=900 systemd.default_device_timeout_sec=900"
    return run(
        *("qemu-system-x86_64", "-m", 512, "-nodefaults", "-nographic", "-serial", "stdio", "-no-reboot"),
        *("-kernel", kernel, "-initrd", initrd, "-drive", f"file={card.image},format=raw,if=virtio", *devices),
        *("-append", f"root=/dev/vda rw quiet panic=-1 console=ttyS0 systemd.mask=getty.target {patience}"),
        input="",
        errors="replace",
    )


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.name)
def test_a_mounted_root_without_encryption_is_sealed_and_a_fat_usb_stick_opens_it(system, tmp_path):
    run("cp", "-a", bootable_root(system), root := tmp_path / "root")
    for name, folder in FILES.items():
        (root / folder).mkdir(parents=True, exist_ok=True)
        run("cp", "-r", ROOT / "firmware" / name, root / folder)
    (root / "srv/script").write_text(SCRIPT)
    (root / "etc/systemd/system/script.service").write_text(UNIT)
    run("chroot", root, "systemctl", "enable", "script")
    card = Card(tmp_path / "card.img", "1500M", root)
    shutil.rmtree(root)
    assert "encrypt" not in run("tune2fs", "-l", card.image)

    printed = boot(system, card)
    assert "SEALED" in printed, printed
    (key := tmp_path / "gate.key").write_text(re.search(r"KEY (\w+)", printed)[1])
    needles = {"name": b"zephyrine-quill", "key": key.read_bytes(), "control": b"zephyrine-%s"}
    assert card.holds(needles) == {"control"}

    run("truncate", "--size=64M", stick := tmp_path / "stick.img")
    run("sfdisk", stick, input="start=2048, type=c")
    run("mformat", "-F", "-i", f"{stick}@@1M")
    run("mcopy", "-i", f"{stick}@@1M", key, "::")
    plugged = "-drive", f"file={stick},format=raw,if=none,id=stick", "-device", "qemu-xhci"
    assert "OPENED zephyrine-quill" in boot(system, card, *plugged, "-device", "usb-storage,drive=stick")
