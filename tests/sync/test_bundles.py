import pytest

from crowds import record
from postgres import on_both_databases
from services import STAGED_DOOR, Process, Visitor, free_port, join
from support import ENROLLED, Cli, eventually

pytestmark = on_both_databases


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


def test_a_door_that_syncs_by_stick_does_not_call_an_absent_hub_a_fault(cli, tmp_path):
    join(cli.data, (north := Cli(tmp_path / "north")).data, f"http://127.0.0.1:{free_port()}")
    with Process(north, "--port", 0, program=STAGED_DOOR) as door, Visitor(door.url) as monitor:
        eventually(lambda: 'fanlight_check_ok{check="last_sync"} 0.0' in monitor.get("/metrics").text)
        cli("gallery", "export", tmp_path / "bundle", "--door", "north")
        north("gallery", "import", tmp_path / "bundle")
        assert 'fanlight_check_ok{check="last_sync"} 1.0' in monitor.get("/metrics").text


def test_a_door_that_reaches_its_hub_again_no_longer_syncs_by_stick(cli, door, tmp_path):
    cli("gallery", "export", tmp_path / "bundle", "--door", "north")
    (north := Cli(door.store.folder))("gallery", "import", tmp_path / "bundle")
    assert north.lines("hub", "status")[0]["by_stick"]
    door.sync()
    assert not north.lines("hub", "status")[0]["by_stick"]
