import io
import os
import struct
import subprocess
import sys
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


def test_strips_give_the_same_picture_as_the_whole(monkeypatch):
    monkeypatch.setattr(photos, "WORKING_SIDE", max(ORIGINAL.size) // 3)
    monkeypatch.setattr(photos, "STRIP_PIXELS", 7000)
    assert error(saved(ORIGINAL.convert("RGBA"), "PNG"), ORIGINAL.reduce(3)) == 0


UNDER_A_CAP = """
import re, resource, sys
from pathlib import Path
from fanlight.core import photos
photos.cv2.setNumThreads(0)
held = int(re.search(r"VmSize:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
for spare in (100_000_000, 320_000_000):
    resource.setrlimit(resource.RLIMIT_AS, (held + spare, resource.RLIM_INFINITY))
    try:
        print(photos.read_photo(Path(sys.argv[1])).image.shape)
    except photos.PhotoError as error:
        print(error)
"""


def test_a_huge_photo_is_held_once_and_is_refused_if_even_that_does_not_fit(tmp_path):
    Image.new("RGBA", (8000, 6000), "teal").save(tmp_path / "huge.png", compress_level=1)  # 192 MB when decoded
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path / "huge.png"], capture_output=True, text=True)
    assert done.stdout.splitlines() == [photos.TOO_MUCH_MEMORY, "(1500, 2000, 3)"], done.stderr


def progressive_jpeg_claiming(width, height):
    content = saved(ORIGINAL, "JPEG", progressive=True)
    size = content.index(b"\xff\xc2") + 5
    return content[:size] + struct.pack(">HH", height, width) + content[size + 4 :]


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
        (png_claiming(13_000, 13_000), "too much memory"),
        (png_claiming(1, 200_000_000), "too much memory"),
        (progressive_jpeg_claiming(15_000, 15_000), "too much memory"),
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
