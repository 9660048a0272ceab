import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from fanlight.core import photos
from fanlight.core.errors import PhotoError
from fanlight.demo.cast import id_photo

ORIGINAL = Image.fromarray(id_photo("coral")[..., ::-1])
GREY = np.asarray(ORIGINAL.convert("L"))


def saved(picture, form, **options):
    picture.save(content := io.BytesIO(), form, **options)
    return content.getvalue()


def error(content, expected=ORIGINAL):
    return np.abs(photos.decode_photo(content).image[..., ::-1] - np.asarray(expected.convert("RGB"), float)).mean()


@pytest.mark.parametrize(
    ("mode", "form"),
    [
        *(("RGB", form) for form in ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM")),
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("P", "GIF"),
        ("RGBA", "PNG"),
        ("LAB", "TIFF"),
    ],
)
def test_each_format_gives_the_same_picture(mode, form):
    picture = ORIGINAL.quantize() if mode == "P" else ORIGINAL.convert(mode)
    assert error(saved(picture, form)) < 3


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright(form, orientation):
    undoing = ORIGINAL.copy()
    undoing.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert error(saved(Image.fromarray(np.asarray(ImageOps.exif_transpose(undoing))), form, exif=exif)) < 3


@pytest.mark.parametrize(
    ("levels", "form"),
    [
        (GREY.astype(np.uint16) * 257, "PNG"),
        (GREY.astype(np.uint16) * 16, "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
    ],
    ids=["16 bits", "12 bits", "float"],
)
def test_deep_grey_does_not_turn_white(levels, form):
    assert error(saved(Image.fromarray(levels), form), Image.fromarray(GREY)) < 1.5


def test_what_is_transparent_does_not_show():
    hidden = Image.new("RGBA", (40, 40), (200, 0, 0, 0))
    assert (photos.decode_photo(saved(hidden, "PNG")).image == 255).all()


@pytest.mark.parametrize("form", ["JPEG", "BMP"])
def test_a_large_photo_is_reduced_and_says_by_how_much(form):
    photo = photos.decode_photo(saved(ORIGINAL.resize((3200, 4000)), form))
    assert (photo.image.shape, photo.reduction) == ((2000, 1600, 3), 2)


def png_claiming(width, height):
    content = saved(ORIGINAL, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!doctype html><title>Sign in</title>", "not a photo"),
        (saved(ORIGINAL, "JPEG")[:3000], "cut short"),
        (saved(ORIGINAL, "PNG")[:9000], "cut short"),
        (png_claiming(17_000, 17_000), "250 million pixels"),
        (png_claiming(90_000, 90_000), "250 million pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_bad_photo_is_refused_with_its_cause(content, cause):
    with pytest.raises(PhotoError, match=cause):
        photos.decode_photo(content)


def test_a_file_that_should_not_be_read_is_not(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(photos.MAX_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, cause in (("huge.jpg", "100 MB"), ("pipe.jpg", "not a file"), ("absent.jpg", "no such file")):
        with pytest.raises(PhotoError, match=cause):
            photos.read_photo(tmp_path / name)
