"""The command line beside a running agent."""

from fanlight.demo.cast import id_photo
from services import in_view, watching
from support import eventually, save


def test_someone_enrolled_while_at_the_door_is_named(cli, tmp_path):
    with watching(cli.data, "teal") as (agent, found):
        eventually(lambda: in_view(agent) == [None])
        cli("enroll", save(tmp_path / "teal.jpg", id_photo("teal")), "--consent", "form")
        eventually(lambda: in_view(agent) == ["teal"])
    assert [passage.person for passage in found] == ["teal"]


def test_someone_erased_while_at_the_door_leaves_no_hit(cli):
    with watching(cli.data, "blue") as (agent, found):
        eventually(lambda: in_view(agent) == ["blue"])
        cli("people", "erase", "blue", "--yes")
    assert [passage.person for passage in found] == [None]
    assert cli.lines("hits", "list") == []
