"""Checks a face that comes from another machine."""

import io

from PIL import Image


def is_jpeg_of(content: bytes, side: int) -> bool:
    """By its header alone, so that a huge picture is never decoded."""
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            return image.size == (side, side)
    except (OSError, Image.DecompressionBombError):
        return False
