"""`fanlight-seal VERB`: the steps that the playbook and unseal-fanlight.service call."""

import argparse
import json
import shutil
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

from fanlight_seal import folders, keys, traces, waiting
from fanlight_seal.system import SealError, run, say, sync, tell_systemd

# The playbook writes it once the key is safe elsewhere. Until then nothing is sealed, and the key may be replaced.
SETTINGS = folders.HOME / "seal.json"
DOOR = "fanlight-door.service"


def _plain_folders() -> list[Path]:
    return [folder for folder in folders.FOLDERS if not folders.is_sealed(folder)]


def _is_converting() -> bool:
    return bool(_plain_folders()) or traces.DUE.exists()


def status() -> None:
    """Print how far sealing has come: unsealed, locked, converting or sealed."""
    if not SETTINGS.exists():
        print("unsealed")
    elif not folders.is_open():
        print("locked")
    else:
        print("converting" if _is_converting() else "sealed")


def key() -> None:
    """Print the key. A card that is not sealed yet gets one."""
    if not SETTINGS.exists():
        needed = traces.room_needed() + sum(map(folders.size, folders.FOLDERS))
        if shutil.disk_usage("/").free < needed:
            raise SealError(f"Sealing needs {needed // 10**6} MB free on the card")
        if not (folders.is_open() and folders.KEY_FILE.stat().st_size):
            folders.create_key()
    print(folders.KEY_FILE.read_text())


def unlock() -> None:
    """Open the folders with the key on standard input."""
    if not folders.is_open():
        folders.unlock(keys.parse(sys.stdin.buffer.read()))


def hub() -> None:
    """Print, as JSON, the address of the Tang server that the key is bound to, and whether it gives the key."""
    url, opens = keys.bound_url(), False
    with suppress(SealError):
        opens = bool(url and keys.from_hub())
    print(json.dumps({"url": url, "opens": opens}))


def bind() -> None:
    """Bind the key to the Tang server whose address and advertisement are the two lines of standard input."""
    keys.bind(*sys.stdin.read().splitlines())


def unbind() -> None:
    """Let no Tang server open this door."""
    if keys.BINDING.exists():
        run("shred", "--iterations=1", "--remove", keys.BINDING)


def destroy() -> None:
    """Make the sealed folders unreadable for good."""
    unbind()
    if folders.is_sealed(folders.KEY_FOLDER):
        with suppress(SealError):  # a try that was cut off has done it
            folders.destroy_key()


def start() -> None:
    """The service: wait for the key, seal what is still plain, and tell systemd when the door may start."""
    settings = json.loads(SETTINGS.read_text())
    if not folders.is_open():
        waiting.wait_for_key(settings["stick_file"], settings["led_pin"])
    if _is_converting() and run("systemctl", "show", "--value", "--property=MainPID", DOOR).strip() != "0":
        raise SealError("The door is writing to its data. `systemctl restart unseal-fanlight` stops it meanwhile.")
    sync()  # the playbook has only just written what makes a boot carry on from here
    for folder in _plain_folders():
        if folder.exists() and any(folder.iterdir()):
            traces.DUE.touch()
        say(f"Sealing {folder}.")
        folders.seal(folder)
        if not traces.DUE.exists():
            folders.spare(folder).rmdir()
    sync()
    is_due = traces.DUE.exists()
    with traces.being_overwritten() if is_due else nullcontext():
        say("The seal is open." + " The card's free space is being overwritten." * is_due)
        tell_systemd("READY=1")
    if is_due:
        say("The seal is open, and the card's free space has been overwritten.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="fanlight-seal")
    verbs = parser.add_subparsers(required=True)
    for verb in (status, key, unlock, hub, bind, unbind, destroy, start):
        verbs.add_parser(verb.__name__, help=verb.__doc__).set_defaults(verb=verb)
    try:
        parser.parse_args().verb()
    except (SealError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
