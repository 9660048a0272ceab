import base64
import json
import urllib.error
import urllib.request

import pytest

from fanlight.agent.agent import Agent
from fanlight.capture.fake import FakeCamera
from fanlight.core.images import from_jpeg
from fanlight.core.settings import Settings
from fanlight.demo.stage import Walk, stage
from fanlight_web.server import serve

NAME = "<img src=x onerror=alert(1)>"


def get(address, **headers):
    with urllib.request.urlopen(urllib.request.Request(address, headers=headers)) as reply:
        return reply.read(), reply.headers


@pytest.fixture
def door(cli):
    cli("people", "rename", "blue", NAME)
    agent = Agent(cli.data, Settings())
    with serve(agent, 0) as address:
        yield agent, address


def test_the_page_shows_the_view_and_the_hits_with_names_as_text(door):
    agent, address = door
    assert address.startswith("http://127.0.0.1:")
    assert b"None yet" in get(address)[0]
    assert json.loads(get(f"{address}view")[0])["picture"] is None

    agent.run(FakeCamera(lambda time: stage([Walk("blue", 0.3)], time), seconds=3, live=False), lambda _: None)
    view = json.loads(get(f"{address}view")[0])
    assert [face["name"] for face in view["faces"]] == [NAME]
    assert from_jpeg(base64.b64decode(view["picture"].split(",")[1])).shape == (600, 800, 3)
    page, headers = get(address)
    assert b"&lt;img src=x onerror=alert(1)&gt;" in page
    assert NAME.encode() not in page + get(f"{address}summary")[0]
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    hit = page.decode().split('src="/hits/')[1].split('"')[0]
    assert from_jpeg(get(f"{address}hits/{hit}")[0]).shape == (112, 112, 3)


@pytest.mark.parametrize(
    ("path", "headers", "status"), [("view", {"Host": "other.example"}, 400), ("hits/x.jpg", {}, 404)]
)
def test_a_foreign_host_name_or_an_unknown_hit_gets_nothing(door, path, headers, status):
    with pytest.raises(urllib.error.HTTPError) as raised:
        get(door[1] + path, **headers)
    assert raised.value.code == status
