"""The command line beside a running agent."""

import threading
from contextlib import contextmanager
from functools import partial

import pytest

from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.capture.newest import Newest
from fanlight.core.errors import StoreError
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.store.database import Store
from support import eventually, passages, save


@contextmanager
def watching(data, role):
    """An agent, with this person standing at the door; and the passages that it reports."""
    agent, found = Agent(data, Settings()), []
    with Newest(FakeCamera(partial(stage, [Walk(role, 0.5, 1.5, pause=600)]))) as camera:
        thread = threading.Thread(target=agent.run, args=(camera, found.append))
        thread.start()
        try:
            yield agent, found
        finally:
            agent.stop.set()
            thread.join()


def in_view(agent):
    return [person for _, person in agent.view.faces] if agent.view else []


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


def test_a_hit_that_cannot_be_stored_stops_the_door_with_the_cause(data):
    with Store(data) as store:
        store.db.execute("create trigger full before insert on hits begin select raise(abort, 'disk is full'); end")
    with pytest.raises(StoreError, match="disk is full"):
        passages(data, [Walk("blue", 0.3, 2)], 3)
