import zipfile

import pytest

from fanlight.core.errors import PhotoError
from fanlight.core.images import to_jpeg
from fanlight.demo.cast import id_photo
from fanlight.gallery import archives, folders


def make(path, names, content=b"x", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name in names:
            archive.writestr(name, content)
    return path


def owners(path, ids=()):
    return [entry.fault or entry.person() for entry in folders.entries([path], ids)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["10.jpg", "9.jpg", "7/a.jpg"], ["7", "9", "10"]),
        (["photos/", "photos/1.jpg", "photos/2/a.jpg", "__MACOSX/photos/._1.jpg", "roster.csv"], ["1", "2"]),
        (["photos\\1.jpg", "photos\\Thumbs.db", "photos\\2\\a.jpg"], ["1", "2"]),
        (["../../1.jpg", "/2.jpg"], ["1", "2"]),
        (["1.jpg", "a/b/2.jpg"], ["1", folders.TOO_DEEP]),
        (["007/a.jpg", "007/b.jpg"], ["007", "007"]),
        (["notes.txt"], ["the zip holds no photos"]),
    ],
)
def test_a_zip_is_read_like_the_folder_that_it_was_made_of(tmp_path, names, expected):
    assert owners(make(tmp_path / "a.ZIP", names), {"007"}) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_accents_without_the_flag_for_utf_8(tmp_path, encoding):
    name = "Zoë.jpg".encode(encoding)
    path = make(tmp_path / "a.zip", ["x" * len(name)])
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert owners(path) == ["Zoë"]


def test_a_zip_past_a_limit_or_damaged_is_refused(tmp_path, monkeypatch):
    path = make(tmp_path / "a.zip", ["1.jpg", "2.jpg"], bytes(1000), zipfile.ZIP_STORED)
    whole = path.read_bytes()
    for limit, value, cause in (("MAX_FILES", 1, "more than 1 files"), ("MAX_UNPACKED_BYTES", 1999, "unpacks to")):
        with monkeypatch.context() as patch:
            patch.setattr(archives, limit, value)
            assert cause in owners(path)[0]
    path.write_bytes(whole[:-30])
    assert "cut short" in owners(path)[0]
    path.write_bytes(whole[:100] + b"!" + whole[101:])
    first, second = folders.entries([path])
    with pytest.raises(PhotoError, match="damaged in the zip"):
        first.read()
    assert second.read() == bytes(1000)
    monkeypatch.setattr(archives, "MAX_BYTES", 999)
    with pytest.raises(PhotoError, match="larger than"):
        second.read()


def test_enroll_takes_a_zip(cli, tmp_path):
    path = make(tmp_path / "photos.zip", ["photos/007.jpg"], to_jpeg(id_photo("grey"), 95))
    (line,) = cli.lines("enroll", path, "--consent", "form 12")
    assert (line["file"], line["person"]) == (f"{path}/photos/007.jpg", "007")
