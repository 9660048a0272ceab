"""Checks a face that comes from another machine."""

import io

from PIL import Image


def is_jpeg_of(content: bytes, side: int, width: int | None = None) -> bool:
    """Whether it is a JPEG of this size, which is square unless `width` is given.

    It goes by the header alone, so that a huge picture is never decoded.
    """
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            return image.size == (width or side, side)
    except (OSError, Image.DecompressionBombError):
        return False
