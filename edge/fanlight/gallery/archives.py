"""Lists the photos in a zip. Nothing is unpacked to the disk: each photo is read when its turn comes."""

import zipfile
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from fanlight.core.errors import PhotoError, reason
from fanlight.core.photos import MAX_BYTES

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 50_000_000_000
UTF_8_FLAG, PASSWORD_FLAG = 0x800, 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_in(source: Path | IO[bytes]) -> list[tuple[str, partial[bytes]]]:
    """The path of each file, with a function that reads it. The zip stays open while any of those is held."""
    try:
        archive = zipfile.ZipFile(source)
    except OSError as error:
        raise PhotoError(f"it cannot be read: {reason(error)}") from error
    except DAMAGE as error:
        raise PhotoError("it is damaged or cut short, or is no zip") from error
    files = [(name, info) for info in archive.infolist() if not (name := _name(info)).endswith("/")]
    if len(files) > MAX_FILES:
        raise PhotoError(f"it holds more than {MAX_FILES:,} files")
    if sum(info.file_size for _, info in files) > MAX_UNPACKED_BYTES:
        raise PhotoError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB")
    if any(info.flag_bits & PASSWORD_FLAG for _, info in files):
        raise PhotoError("it has a password; unpack it, and give the folder")
    return [(name, partial(_read, archive, info)) for name, info in files]


def _name(info: zipfile.ZipInfo) -> str:
    """A file's path in a zip. A Mac writes UTF-8 without saying so, and some Windows programs write backslashes."""
    name = info.filename
    if not info.flag_bits & UTF_8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.file_size > MAX_BYTES:
        raise PhotoError(f"it is larger than {MAX_BYTES // 10**6} MB")
    # Python unpacks the other methods without a bound on the memory, whatever size the zip states.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PhotoError("the zip packs it in an unusual way; unpack the zip, and give the folder")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except (*DAMAGE, OSError) as error:
        raise PhotoError("it is damaged in the zip") from error
