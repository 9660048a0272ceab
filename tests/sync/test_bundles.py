import pytest

from crowds import record
from services import join
from support import ENROLLED, Cli


@pytest.fixture
def north(cli, tmp_path):
    join(cli.data, tmp_path / "north", "https://hub.invalid")
    return Cli(tmp_path / "north")


def people(cli):
    return [person["id"] for person in cli.lines("people", "list")]


def test_the_gallery_goes_out_and_hits_come_back_and_wait_until_the_hub_says_it_has_them(cli, north, tmp_path):
    cli("gallery", "export", tmp_path / "1", "--door", "north")
    north("gallery", "import", tmp_path / "1")
    assert people(north) == ENROLLED
    assert not any(text in (tmp_path / "1").read_bytes() for text in (b"amber", b"north", b"test form"))
    record(north.data, "blue")
    north("gallery", "export", tmp_path / "lost")
    record(north.data, "plum")
    north("gallery", "export", tmp_path / "2")
    record(north.data, "green")
    assert cli.lines("gallery", "import", tmp_path / "2") == [{"door": "north", "hits": 2, "refused": 0}]
    assert "no newer" in cli.failure("gallery", "import", tmp_path / "lost")
    cli("people", "erase", "amber", "--yes")
    cli("gallery", "export", tmp_path / "3", "--door", "north")
    north("gallery", "import", tmp_path / "3")
    assert (people(north), north.lines("hub", "status")[0]["waiting"]) == (ENROLLED[1:], 1)
    assert [hit["person"] for hit in cli.lines("hits", "list")] == ["plum", "blue"]
    assert "no newer" in north.failure("gallery", "import", tmp_path / "1")


def test_a_changed_or_foreign_bundle_is_refused_whole(cli, north, tmp_path):
    join(cli.data, tmp_path / "south", "https://hub.invalid", "south")
    for door in ("north", "south"):
        cli("gallery", "export", tmp_path / f"{door}.bundle", "--door", door)
    north("gallery", "export", tmp_path / "own.bundle")
    good = (tmp_path / "north.bundle").read_bytes()
    for content, cause in (
        (good[:-99] + bytes([good[-99] ^ 1]) + good[-98:], "was changed"),
        (good[:-32], "cut short"),  # only the closing frame is missing
        (good + b"\0", "was changed"),
        ((tmp_path / "own.bundle").read_bytes(), "not the kind"),
        ((tmp_path / "south.bundle").read_bytes(), "another door"),
        (b"", "not a bundle"),
    ):
        (tmp_path / "tried").write_bytes(content)
        assert cause in north.failure("gallery", "import", tmp_path / "tried")
    assert people(north) == []
    cli("hub", "doors", "revoke", "north")
    assert "revoked" in cli.failure("gallery", "import", tmp_path / "own.bundle")
