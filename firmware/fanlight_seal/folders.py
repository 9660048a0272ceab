"""The sealed folders. They share one fscrypt policy, so one key opens them all."""

import ctypes
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fanlight_seal.system import SealError, run, sync

HOME = Path("/etc/fanlight")
# It holds the key itself, so that the playbook can bind it to a hub again, or fetch it for a stick.
KEY_FOLDER = HOME / "sealed"
KEY_FILE = KEY_FOLDER / "key"
KEY_LENGTH = 32  # what fscrypt asks of a raw key
DATA, RELEASES = FOLDERS = Path("/var/lib/fanlight"), Path("/opt/fanlight/releases")
AT_FDCWD, RENAME_EXCHANGE = -100, 2


def is_open() -> bool:
    return KEY_FILE.exists()


def is_sealed(folder: Path) -> bool:
    return folder.exists() and "E" in run("lsattr", "-d", folder).split()[0]


def spare(folder: Path) -> Path:
    """Where the folder's sealed copy is built, and where its plain self ends up. It is never the only copy."""
    return folder.with_name(f"{folder.name}.spare")


def size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))


@contextmanager
def _key_option(key: str) -> Iterator[str]:
    """fscrypt reads a key only from a file, and /run is in memory."""
    with tempfile.NamedTemporaryFile("w", dir="/run") as file:
        print(key, end="", file=file, flush=True)
        yield f"--key={file.name}"


def _described(pattern: str) -> list[str]:
    return re.findall(pattern, run("fscrypt", "status", KEY_FOLDER), re.MULTILINE)


def _policy() -> str:
    return _described(r"^Policy: +(\w+)")[0]


def _make_empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700)


def create_key() -> None:
    """Turn on encryption for the root file system, and make a new key. Nothing may be sealed with an older one."""
    if any(map(is_sealed, FOLDERS)):
        raise SealError("This card is sealed already, and a new key would not open it")
    kind, device = run("findmnt", "--noheadings", "--output=FSTYPE,SOURCE", "/").split()
    if kind != "ext4":
        raise SealError(f"Sealing needs an ext4 root file system, and this one is {kind}")
    if not re.search(r"^Filesystem features:.* encrypt\b", run("tune2fs", "-l", device), re.MULTILINE):
        run("tune2fs", "-O", "encrypt", device)
    if not Path("/etc/fscrypt.conf").exists():
        run("fscrypt", "setup", "--quiet", "--time=1ms")  # the time is for passphrases, and there are none
    if not Path("/.fscrypt").exists():
        run("fscrypt", "setup", "/", "--quiet")
    key = secrets.token_hex(KEY_LENGTH // 2)
    _make_empty(KEY_FOLDER)
    with _key_option(key) as option:
        name = f"--name=fanlight-{secrets.token_hex(4)}"  # a try that was cut off may have left one behind
        run("fscrypt", "encrypt", KEY_FOLDER, "--quiet", "--source=raw_key", name, option)
    KEY_FILE.write_text(key)
    sync()


def unlock(key: str) -> None:
    with _key_option(key) as option:
        run("fscrypt", "unlock", KEY_FOLDER, "--quiet", option)


def seal(folder: Path) -> None:
    """Swap a plain folder for a sealed copy in one step, so that at any power cut the folder is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    _make_empty(copy := spare(folder))
    try:
        with _key_option(KEY_FILE.read_text()) as option:
            run("fscrypt", "encrypt", copy, "--quiet", f"--policy=/:{_policy()}", option)
        run("cp", "--archive", "--no-target-directory", folder, copy)
        sync()
    except SealError:
        shutil.rmtree(copy)  # or it would keep the card full
        raise
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.renameat2(AT_FDCWD, bytes(copy), AT_FDCWD, bytes(folder), RENAME_EXCHANGE):
        raise SealError(f"Cannot put the sealed copy of {folder} in its place: {os.strerror(ctypes.get_errno())}")
    sync()


def destroy_key() -> None:
    """Overwrite fscrypt's wrapped keys, after which no key opens what is left on the card."""
    protectors = [f"/.fscrypt/protectors/{name}" for name in _described(r"^([0-9a-f]{16}) ")]
    run("shred", "--iterations=1", "--remove", f"/.fscrypt/policies/{_policy()}", *protectors)
