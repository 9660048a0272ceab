"""The two ways in which a sealed door gets its key at boot: from the hub's Tang server, or from a USB stick."""

import base64
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fanlight_seal.folders import HOME, KEY_FILE, KEY_LENGTH
from fanlight_seal.system import SealError, run, sync

BINDING = HOME / "key.jwe"  # the key, as Clevis wrapped it for the hub
STICKS = Path("/dev/disk/by-id")
STICK_FORMATS = "vfat,exfat,ext4"
HUB_SECONDS = 15
MAX_FILE_BYTES = 1000


def parse(content: bytes) -> str:
    """The key in a file, whichever encoding and line ending an editor gave it."""
    key = re.sub(rb"[^0-9a-f]", b"", content.lower()).decode()
    if len(key) != KEY_LENGTH:
        raise SealError(f"A key is {KEY_LENGTH} hexadecimal digits, and nothing else")
    return key


def bound_url() -> str | None:
    """The address of the Tang server that the key is bound to."""
    if not BINDING.exists():
        return None
    header = base64.urlsafe_b64decode(BINDING.read_text().partition(".")[0] + "==")
    return json.loads(header)["clevis"]["tang"]["url"]


def _unwrap(binding: str) -> str:
    return run("timeout", str(HUB_SECONDS), "clevis", "decrypt", given=binding)


def from_hub() -> str:
    return _unwrap(BINDING.read_text())


def bind(url: str, advertisement: str) -> None:
    """Wrap the key for a Tang server. It is kept only if that server does unwrap it."""
    settings = json.dumps({"url": url, "adv": json.loads(advertisement)})
    binding = run("clevis", "encrypt", "tang", settings, given=KEY_FILE.read_text())
    try:
        _unwrap(binding)
    except SealError as error:
        raise SealError(f"The door cannot reach the hub's key server at {url}. Is that port open? {error}") from error
    (new := BINDING.with_suffix(".new")).write_text(binding)
    sync()
    new.replace(BINDING)
    sync()


def stick_files(name: str) -> Iterator[bytes]:
    """The content of the file of this name on each USB stick that has one. A stick is mounted only for a moment."""
    for device in sorted(STICKS.glob("usb-*")):
        mounted = Path(tempfile.mkdtemp(dir="/run"))
        try:
            run("mount", "-t", STICK_FORMATS, "-o", "ro,nodev,noexec,nosuid,nosymfollow", device, mounted)
            try:
                with (mounted / name).open("rb") as file:
                    content = file.read(MAX_FILE_BYTES)
            finally:
                run("umount", "--lazy", mounted)
        except (SealError, OSError):  # such as the whole of a stick that has partitions, or another door's stick
            continue
        finally:
            mounted.rmdir()
        yield content
