"""Reads photos as phones, scanners and card systems save them."""

import io
import re
import stat
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from fanlight.core.errors import PhotoError, reason

MAX_BYTES = 100_000_000
MAX_PIXELS = 250_000_000  # the largest phone sensors give 200 million
WORKING_SIDE = 2000  # a photo twice as long as this is reduced as it is read
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "JPEG2000", "PPM")
SUFFIXES = re.compile(r"\.(jpe?g?|jfif|mpo|png|hei[cf]|hif|avif|webp|tiff?|bmp|gif|jp2|j2k|p[bgpn]m)", re.IGNORECASE)
TOO_MANY_PIXELS = f"it has more than {MAX_PIXELS // 10**6} million pixels"
SRGB = ImageCms.createProfile("sRGB")

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", module="PIL")  # faults in metadata; those in pixels raise


@dataclass(frozen=True)
class Photo:
    image: np.ndarray
    reduction: float = 1  # pixels of the upright original for each one of `image`


def is_photo(path: Path) -> bool:
    return bool(SUFFIXES.fullmatch(path.suffix)) and not path.name.startswith(".")


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame9 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(path)))]


def read_photo(path: Path) -> Photo:
    return decode_photo(read_bytes(path))


def read_bytes(path: Path) -> bytes:
    try:
        details = path.stat()
        if not stat.S_ISREG(details.st_mode):
            raise PhotoError("it is not a file")
        if details.st_size > MAX_BYTES:
            raise PhotoError(f"it is larger than {MAX_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(f"it cannot be read: {reason(error)}") from error


def decode_photo(content: bytes) -> Photo:
    if not content:
        raise PhotoError("the file is empty")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise PhotoError(TOO_MANY_PIXELS)
            side = max(opened.size)
            step = max(side // WORKING_SIDE, 1)
            opened.draft(None, (max(opened.width // step, 1), max(opened.height // step, 1)))
            ImageOps.exif_transpose(opened, in_place=True)
            picture = _as_rgb(opened)
            if (step := max(picture.size) // WORKING_SIDE) > 1:
                picture = picture.reduce(step)
            return Photo(cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR), side / max(picture.size))
    except Image.DecompressionBombError as error:
        raise PhotoError(TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise PhotoError("it is not a photo in a known format, such as JPEG, PNG, HEIC, WebP or TIFF") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise PhotoError("the photo is damaged or cut short") from error


def _as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode[0] in "IF":  # deep grey, which `convert` would clip to white
        levels = np.asarray(picture)
        return Image.fromarray(cv2.convertScaleAbs(levels.astype(np.float32), alpha=255 / _white(levels))).convert(
            "RGB"
        )
    if picture.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
    if picture.mode == "CMYK" and (profile := picture.info.get("icc_profile")):
        try:
            return ImageCms.profileToProfile(picture, io.BytesIO(profile), SRGB, outputMode="RGB") or picture
        except ImageCms.PyCMSError as error:
            raise PhotoError("its colour profile is damaged") from error
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _white(levels: np.ndarray) -> int:
    """Scanners put 8 to 16 bits in a 16-bit file, and float files run to 1."""
    return next((top for top in (1, 255, 1023, 4095, 16383) if levels.max() <= top), 65535)
