import pytest

from fanlight.core.errors import SettingsError
from fanlight.core.settings import Settings
from fanlight.core.settings_sources import read_settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_changes_only_what_it_names(tmp_path, encoding):
    (tmp_path / "s.toml").write_bytes('source = "tür.mp4"\r\nzone = [[0, 0], [1, 0], [0.5, 1]]\r\n'.encode(encoding))
    assert read_settings(tmp_path / "s.toml") == Settings(source="tür.mp4", zone=((0, 0), (1, 0), (0.5, 1)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"smalest_face = 40", "did you mean 'smallest_face'"),
        (b"false_name_rate = 1", "false_name_rate: input should be less than or equal to 0.05"),
        (b"false_name_rate = nan", "false_name_rate"),
        (b"keep_hits_days = true", "keep_hits_days: input should be a valid integer"),
        (b'matcher = "best"', "'default', 'classic' or 'classic-projected'"),
        (b"zone = [[0, 0], [800, 0], [800, 600]]", "corners from 0 to 1"),
        (b"zone = [[0, 0], [0.5, 0.5], [1, 1]]", "round an area"),
        (b"zone = []", "three or more"),
        (b"ignore = [[0, 0], [1, 0], [1, 1]]", "a list of areas"),
        (b"expressions = false", r"write \[expressions\], and under it any of enabled"),
        (b"[page]\nprot = 1", "did you mean 'page.port'"),
        (b'timezone = "London"', "timezone: give a name .* such as Europe/London"),
        (b'timezone = "../../etc/passwd"', "timezone: give a name"),
        (b'direction = "both"', "'in' or 'out'"),
        (b'place = " "', "place: give a name"),
        (b"port = ", "not valid TOML.*line 1"),
        ("port = 1".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_wrong_file_gets_one_line_with_the_cause(tmp_path, content, cause):
    (tmp_path / "s.toml").write_bytes(content + b"\n" * (not content.startswith(b"\xff")))
    with pytest.raises(SettingsError, match=cause) as raised:
        read_settings(tmp_path / "s.toml")
    assert "\n" not in str(raised.value)
