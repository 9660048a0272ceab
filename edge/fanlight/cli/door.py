"""`run` and `demo`."""

import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import emit, remark, say

if TYPE_CHECKING:
    from fanlight.capture.source import Source
    from fanlight.core.values import Passage

port_option = click.option("--port", type=click.IntRange(0, 65535), help="The status page's port. [default: 8470]")
no_web_option = click.option("--no-web", is_flag=True, help="Do not serve the status page.")


@click.command()
@click.option("--source", help="A video, a folder of frames, a webcam's number, an rtsp:// address, or picamera.")
@no_web_option
@port_option
@json_option
@with_site
def run(site: Site, source: str | None, no_web: bool, port: int | None, as_json: bool) -> None:
    """Watch the door, and report each passage."""
    from fanlight.capture.choose import open_source

    with open_source(site.settings.source if source is None else source, site.settings.folder_frame_rate) as opened:
        _watch(site, opened, no_web, port, as_json)


@click.command()
@click.option("--seconds", type=click.FloatRange(0), help="Stop after this long. [default: at Ctrl-C]")
@no_web_option
@port_option
@json_option
def demo(seconds: float | None, no_web: bool, port: int | None, as_json: bool) -> None:
    """Run the door and its page on a staged doorway. Your own data is not touched."""
    from fanlight.capture.fake import FakeCamera
    from fanlight.capture.newest import Newest
    from fanlight.core.settings import Settings
    from fanlight.demo.play import enrol_cast, performance

    with tempfile.TemporaryDirectory(prefix="fanlight-demo-") as scratch:
        site = Site(Path(scratch), Settings())
        with site.open() as store:
            enrolled = enrol_cast(store, site.settings)
        remark(f"The cast do not exist. Enrolled: {', '.join(enrolled)}. The others are strangers.")
        with Newest(FakeCamera(performance, seconds=seconds)) as camera:
            _watch(site, camera, no_web, port, as_json)


def _watch(site: Site, source: "Source", no_web: bool, port: int | None, as_json: bool) -> None:
    from fanlight.agent.agent import Agent

    agent = Agent(site.folder, site.settings)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: agent.stop.set())
    with ExitStack() as serving:
        if not no_web:
            from fanlight_web.server import serve

            remark(f"Status page: {serving.enter_context(serve(agent, site.settings.port if port is None else port))}")
        if not agent.gallery.people:
            remark("Nobody is enrolled yet, so everyone counts as a stranger. See `fanlight enroll --help`.")
        agent.run(source, _emit_passage if as_json else _say_passage)


def _emit_passage(passage: "Passage") -> None:
    emit(
        {
            "person": passage.person,
            "score": round(passage.score, 4),
            "frame": passage.frame,
            "box": passage.box.rounded(),
            "first_frame": passage.first_frame,
            "last_frame": passage.last_frame,
            "expression": None,
        }
    )


def _say_passage(passage: "Passage") -> None:
    # Away from a terminal this line lands in a log, and logs hold no names.
    known = passage.person if sys.stdout.isatty() else "an enrolled person"
    who = f"{known} (score {passage.score:.2f})" if passage.person else "a stranger"
    clock = time.strftime("%H:%M:%S", time.localtime(passage.time))
    say(f"{clock}  frames {passage.first_frame}-{passage.last_frame}  {who}")
