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
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from fanlight.core.errors import PhotoError, reason

MAX_BYTES = 100_000_000
MAX_PIXELS = 250_000_000  # the largest phone sensors give 200 million
MAX_MEMORY = 500_000_000  # to decode one photo, so that it fits in a 1 GB Pi beside a running door
MAX_SIDE = 65_535
# For each pixel. Most formats need only the picture itself, but these decoders were measured to keep copies.
MODE_BYTES = {"1": 1, "L": 1, "P": 1, "I;16": 2}
DECODER_BYTES = {"TIFF": 8, "HEIF": 9, "AVIF": 11, "WEBP": 16, "JPEG2000": 20}
STRIP_PIXELS = 2_000_000
WORKING_SIDE = 2000  # a photo twice as long as this is reduced as it is read
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "JPEG2000", "PPM")
SUFFIXES = re.compile(r"\.(jpe?g?|jfif|mpo|png|hei[cf]|hif|avif|webp|tiff?|bmp|gif|jp2|j2k|p[bgpn]m)", re.IGNORECASE)
TOO_MANY_PIXELS = f"it has more than {MAX_PIXELS // 10**6} million pixels"
TOO_MUCH_MEMORY = "it needs too much memory to read; make it smaller, or save it as an ordinary JPEG"
UPRIGHT = {  # what undoes each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SRGB = ImageCms.createProfile("sRGB")

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", module="PIL")  # faults in metadata; those in pixels raise


@dataclass(frozen=True)
class Photo:
    """A decoded photo, upright, and reduced if it was large."""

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


def decode_photo(content: bytes, max_memory: int = MAX_MEMORY) -> Photo:
    if not content:
        raise PhotoError("the file is empty")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise PhotoError(TOO_MANY_PIXELS)
            side, whole = max(opened.size), opened.width * opened.height
            step = max(side // WORKING_SIDE, 1)
            opened.draft(None, (max(opened.width // step, 1), max(opened.height // step, 1)))
            if side > MAX_SIDE or len(content) + _memory_to_decode(opened, whole) > max_memory:
                raise PhotoError(TOO_MUCH_MEMORY)
            picture = _reduced(opened)
            return Photo(cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR), side / max(picture.size))
    except MemoryError as error:
        raise PhotoError(TOO_MUCH_MEMORY) from error
    except Image.DecompressionBombError as error:
        raise PhotoError(TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise PhotoError("it is not a photo in a known format, such as JPEG, PNG, HEIC, WebP or TIFF") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise PhotoError("the photo is damaged or cut short") from error


def _memory_to_decode(opened: Image.Image, whole: int) -> float:
    """The bytes that decoding needs, from the header. A JPEG is already drafted down from `whole` pixels."""
    if isinstance(opened, JpegImageFile):  # a progressive one keeps two bytes for each sample, at full size
        samples = [across * down for _, across, down, _ in opened.layer]
        held = 2 * whole * sum(samples) / max(*samples, 1) if opened.info.get("progressive") else 0
        return held + 4 * opened.width * opened.height
    return whole * (DECODER_BYTES.get(opened.format or "") or MODE_BYTES.get(opened.mode, 4))


def _reduced(opened: Image.Image) -> Image.Image:
    """The image upright, in RGB and under twice the working size. It goes by strips, so nothing copies the whole."""
    opened.load()
    step, (width, height) = max(max(opened.size) // WORKING_SIDE, 1), opened.size
    rows = step * max(STRIP_PIXELS // (width * step), 1)
    strips = [(0, top, width, min(top + rows, height)) for top in range(0, height, rows)]
    white = _white(max(np.asarray(opened.crop(box)).max() for box in strips)) if opened.mode[0] in "IF" else 255
    if opened.mode == "RGB" and not opened.has_transparency_data:
        picture = opened.reduce(step) if step > 1 else opened
    elif step == len(strips) == 1:
        picture = _as_rgb(opened, white)
    else:
        picture = Image.new("RGB", (-(-width // step), -(-height // step)))
        for box in strips:
            picture.paste(_as_rgb(opened.crop(box), white).reduce(step), (0, box[1] // step))
    turn = UPRIGHT.get(opened.getexif().get(ExifTags.Base.Orientation, 1))
    return picture if turn is None else picture.transpose(turn)


def _as_rgb(picture: Image.Image, white: int) -> Image.Image:
    if picture.mode[0] in "IF":  # deep grey, which `convert` would clip to white
        return Image.fromarray(cv2.convertScaleAbs(np.asarray(picture, np.float32), alpha=255 / white)).convert("RGB")
    if picture.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
    if picture.mode == "CMYK" and (profile := picture.info.get("icc_profile")):
        try:
            return ImageCms.profileToProfile(picture, io.BytesIO(profile), SRGB, outputMode="RGB") or picture
        except ImageCms.PyCMSError as error:
            raise PhotoError("its colour profile is damaged") from error
    return picture.convert("RGB")


def _white(brightest: float) -> int:
    """The value of white in a deep grey image. Scanners put 8 to 16 bits in 16, and float files run to 1."""
    return next((top for top in (1, 255, 1023, 4095, 16383) if brightest <= top), 65535)
