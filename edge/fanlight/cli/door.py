"""`run` and `demo`."""

import os
import sys
import tempfile
import threading
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import emit, remark, say
from fanlight.cli.serving import DOOR_PORT, page_of, page_options, stop_on_signal

if TYPE_CHECKING:
    from fanlight.agent.settings_trial import SettingsTrial
    from fanlight.capture.source import Source
    from fanlight.core.values import Passage

FIRST_ENVIRONMENT = dict(os.environ)  # before the site's time zone is put in it
SET_ASIDE = "FANLIGHT_SET_ASIDE"  # tells a door's next start which of the hub's settings have failed, and why

no_web_option = click.option("--no-web", is_flag=True, help="Do not serve the status page.")


@click.command()
@click.option("--source", help="A video, a folder of frames, a webcam's number, a camera's address, or picamera.")
@click.option("--loop", is_flag=True, help="Play a video or folder in real time, over and over, as a camera.")
@no_web_option
@page_options
@json_option
@with_site
def run(
    site: Site, source: str | None, loop: bool, no_web: bool, host: str | None, port: int | None, as_json: bool
) -> None:
    """Watch the door, and report each passage."""
    from fanlight.agent.settings_trial import SettingsTrial
    from fanlight.capture.choose import open_source

    trial, signalled = SettingsTrial(site.folder, site.settings_file, os.environ.get(SET_ASIDE, "")), threading.Event()
    site, taken = replace(site, settings=trial.settings).served_at(host, port), None
    with trial.trying(), open_source(site.settings.source if source is None else source, site.settings, loop) as opened:
        taken = _watch(site, opened, no_web, as_json, trial, signalled)
    if trial.wants_restart and not signalled.is_set():
        _start_again(trial.set_aside, taken)


def _start_again(set_aside: str, port: int | None) -> None:
    """Restart the door as a new program in this process.

    That gives back all its memory, and looks unbroken to a service manager.
    """
    sys.stdout.flush()
    arguments = [*sys.orig_argv, *(["--port", str(port)] if port else [])]
    os.execve(sys.executable, [sys.executable, *arguments[1:]], FIRST_ENVIRONMENT | {SET_ASIDE: set_aside})


@click.command()
@click.option("--seconds", type=click.FloatRange(0), help="Stop after this long. [default: at Ctrl-C]")
@no_web_option
@page_options
@json_option
def demo(seconds: float | None, no_web: bool, host: str | None, port: int | None, as_json: bool) -> None:
    """Run the door and its page on a staged doorway. Your own data is not touched."""
    from fanlight.capture.fake import FakeCamera
    from fanlight.capture.newest import Newest
    from fanlight.core.settings import ExpressionSettings, Settings
    from fanlight.demo.play import enrol_cast, performance
    from fanlight.demo.timetable import PLACE, set_timetable

    with tempfile.TemporaryDirectory(prefix="fanlight-demo-") as scratch:
        site = Site(Path(scratch), Settings(place=PLACE, expressions=ExpressionSettings(flag=("happy",))))
        with site.open() as store:
            enrolled = enrol_cast(store, site.settings)
            set_timetable(store, site.settings)
        remark(f"The cast do not exist. Enrolled: {', '.join(enrolled)}. The others are strangers.")
        remark("To show what a flag looks like, the demo flags a smile.")
        remark("The last to walk hides behind a photo on a tablet, and is held for review.")
        remark("Maths has just begun: watch its register fill, under Registers. The earlier days' marks are made up.")
        with Newest(FakeCamera(performance, seconds=seconds)) as camera:
            _watch(site.served_at(host, port), camera, no_web, as_json)


def _watch(
    site: Site,
    source: "Source",
    no_web: bool,
    as_json: bool,
    trial: "SettingsTrial | None" = None,
    signalled: threading.Event | None = None,
) -> int | None:
    """Run the door until it is stopped. If any free port would do, returns the one that it took."""
    from fanlight.agent.led import status_light
    from fanlight.agent.start import start
    from fanlight.agent.watchdog import watchdog

    agent = start(site.folder, site.settings)
    stop_on_signal(agent.stop, source.interrupt, signalled)
    if trial:
        trial.watch(agent, source.live)
    with (
        nullcontext() if no_web else page_of(agent, DOOR_PORT) as url,
        status_light(site.settings.led, lambda: not agent.stuck() and not agent.frame_stats.blind()),
        watchdog(agent.frame_stats.is_alive, lambda: bool(trial and trial.wants_restart)),
    ):
        if not agent.gallery.people:
            remark("Nobody is enrolled yet, so everyone counts as a stranger. See `fanlight enroll --help`.")
        agent.run(source, _emit_passage if as_json else _say_passage)
    return urlsplit(url).port if url and site.settings.page.port == 0 else None


def _emit_passage(passage: "Passage") -> None:
    emit(
        {
            "person": passage.person,
            "score": round(passage.score, 4),
            "frame": passage.frame,
            "box": passage.box.rounded(),
            "first_frame": passage.first_frame,
            "last_frame": passage.last_frame,
            "expression": passage.expression,
            "held": passage.held,
            "entered": passage.entered,
        }
    )


def _say_passage(passage: "Passage") -> None:
    # Away from a terminal this line lands in a log, and logs hold no names.
    known = passage.person if sys.stdout.isatty() else "an enrolled person"
    unnamed = "a suspected photo, held for review" if passage.held else "a stranger"
    who = f"{known} (score {passage.score:.2f})" if passage.person else unnamed
    course = "" if passage.entered else ", did not come through"
    flag = f", flagged as {passage.expression}" if passage.flagged and sys.stdout.isatty() else ""
    clock = time.strftime("%H:%M:%S", time.localtime(passage.time))
    say(f"{clock}  frames {passage.first_frame}-{passage.last_frame}  {who}{flag}{course}")
