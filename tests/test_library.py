import re
import shutil
import subprocess
import sys

import pytest

import fanlight
from fanlight.core.images import to_jpeg
from fanlight.demo.cast import id_photo
from support import ROOT, another_photo, save


def test_the_manual_s_example_runs(tmp_path, clip, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "007123.jpg", id_photo("amber"))
    save(tmp_path / "visitor.jpg", another_photo("amber"))
    shutil.copy(clip, "door.mp4")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], {})
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()] == ["007123", "007123", "None"]


def test_it_follows_consent_and_refuses_what_the_command_does(cli):
    photo = to_jpeg(id_photo("blue"), 90)
    with fanlight.open_gallery(cli.data) as gallery:
        assert gallery.search(id_photo("blue"))[0].match.person == "blue"
        cli("people", "withdraw", "blue")
        assert gallery.search(photo)[0].match.person is None
        gallery.erase("plum")
        for person, consent in (("blue", "form"), ("plum", "form"), ("new", "no")):
            with pytest.raises(fanlight.ConsentError):
                gallery.enrol(person, photo, consent=consent)
        with pytest.raises(fanlight.PhotoError):
            gallery.enrol("new", b"not a photo", consent="form")
        with pytest.raises(fanlight.PhotoError):
            gallery.search(id_photo("blue")[..., 0])


def test_each_export_is_documented_and_the_command_imports_none():
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in fanlight.__all__ if getattr(fanlight, name).__name__ not in manual] == []
    subprocess.run([sys.executable, "-c", "import sys, fanlight.cli; assert 'numpy' not in sys.modules"], check=True)
