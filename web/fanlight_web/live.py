"""The live view, as server-sent events. A picture travels with its boxes, so that the two always agree."""

import base64
import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from flask import Blueprint, Response, abort, current_app

from fanlight.agent.agent import Agent
from fanlight.agent.live_view import LiveFrame
from fanlight.core import models
from fanlight.core.errors import PhotoError
from fanlight.core.images import resized, to_jpeg
from fanlight.core.roles import Permission
from fanlight.core.values import Box
from fanlight.gallery.portraits import take_portrait
from fanlight.harvest.finder import FaceFinder
from fanlight_web.context import agent
from fanlight_web.faceless import coarse, faceless
from fanlight_web.guard import may, needs

routes = Blueprint("live", __name__)
MAX_VIEWERS = 8
WIDTH = 640
STREAM_SECONDS = 20  # then the browser calls again, and its sign-in is checked afresh
MOTION, SKIN = (255, 170, 40, 90), (60, 60, 255, 170)  # blue, green, red, opacity


def data_url(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


class Viewers:
    """Sends the live view to those who watch it. Each view is encoded once for all of them."""

    def __init__(self) -> None:
        self.seats = threading.BoundedSemaphore(MAX_VIEWERS)
        self._encoder = ThreadPoolExecutor(1)  # or each of the server's threads would keep a picture's worth of heap
        self._last: dict[bool, tuple[LiveFrame, bytes]] = {}  # with faces, and without

    def events(self, door: Agent, with_overlay: bool, with_faces: bool) -> Iterator[bytes]:
        """One viewer's stream: each new view, and in a second without one, what is wrong with the camera."""
        view, until = door.live_view.view, time.monotonic() + STREAM_SECONDS
        with door.live_view.watching(with_overlay):
            yield b"retry: 100\n\n"
            while time.monotonic() < until and not door.stop.is_set():
                if fresh := door.live_view.next_view(view, 1):
                    yield self._encoder.submit(self._event, door, view := fresh, with_faces).result()
                else:
                    yield _as_event({"last_error": door.frame_stats.blind()})

    def _event(self, door: Agent, view: LiveFrame, with_faces: bool) -> bytes:
        if with_faces not in self._last or self._last[with_faces][0] is not view:
            content = _describe(door, view) if with_faces else _describe_faceless(door, view, self._finder)
            self._last[with_faces] = view, _as_event(content)
        return self._last[with_faces][1]

    @cached_property
    def _finder(self) -> FaceFinder:
        return FaceFinder(models.network)


def _as_event(content: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(content)}\n\n".encode()


def _shares(box: Box, view: LiveFrame) -> list[float]:
    """A box in shares of the picture's width and height."""
    height, width = view.image.shape[:2]
    return [round(number, 4) for number in (box.x / width, box.y / height, box.width / width, box.height / height)]


def _describe(door: Agent, view: LiveFrame) -> dict[str, Any]:
    """The view as live.js takes it."""
    height, width = view.image.shape[:2]
    image = resized(view.image, (WIDTH, height * WIDTH // width)) if width > WIDTH else view.image
    return _overlay(view, lambda tint: tint) | {
        "picture": data_url(to_jpeg(image, 72)),
        "last_error": door.frame_stats.blind(),
        "faces": [
            {
                "box": _shares(face.box, view),
                "name": door.gallery.name_of(face.person),
                "held": face.held,
                "flag": face.flag,
                "covered": face.covered,
            }
            for face in view.faces
        ],
    }


def _describe_faceless(door: Agent, view: LiveFrame, finder: FaceFinder) -> dict[str, Any]:
    """The view for a technician: where faces are, and nothing of whose they are."""
    boxes = [face.box for face in view.faces]
    return _overlay(view, coarse) | {
        "picture": _png(faceless(finder, view.image, boxes, view.overlay.changed if view.overlay else None)),
        "last_error": door.frame_stats.blind(),
        "faces": [{"box": _shares(box, view), "covered": []} for box in boxes],
    }


def _overlay(view: LiveFrame, reduce: Callable[[np.ndarray], np.ndarray]) -> dict[str, Any]:
    if not (overlay := view.overlay):
        return {}
    tint = np.zeros((*overlay.changed.shape, 4), np.uint8)
    tint[overlay.changed], tint[overlay.skin > 0] = MOTION, SKIN
    return {"tint": _png(reduce(tint)), "ovals": [_shares(oval, view) for oval in overlay.ovals]}


def _png(image: np.ndarray) -> str:
    return data_url(cv2.imencode(".png", image)[1].tobytes(), "png")


def _stream(with_overlay: bool) -> Response:
    viewers: Viewers = current_app.extensions["viewers"]
    if not viewers.seats.acquire(blocking=False):
        abort(503, f"{MAX_VIEWERS} people are already watching.")
    response = Response(viewers.events(agent(), with_overlay, may(Permission.SEE_HITS)), mimetype="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"  # or nginx would hold the pictures back
    response.call_on_close(viewers.seats.release)
    return response


@routes.get("/live")
@needs(Permission.SEE_HITS)
def faces() -> Response:
    return _stream(with_overlay=False)


@routes.get("/live/overlay")
@needs(Permission.EDIT_DOORS)
def overlay() -> Response:
    return _stream(with_overlay=True)


@routes.get("/live/photo.jpg")
@needs(Permission.ADMINISTER)
def photo() -> Response:
    """The one face in view, to enrol from. It is cut out, so that the face which is shown is the one that is used."""
    if (image := agent().live_view.image) is None or agent().frame_stats.blind():
        abort(503, "The camera gives no picture just now.")
    try:
        box = take_portrait(FaceFinder(models.network), image, alone=True).box
    except PhotoError as error:
        return Response(f"The photo is refused: {error}.", 409, mimetype="text/plain")
    return Response(to_jpeg(image[box.grown(box.height / 2).within(image).slices()], 95), mimetype="image/jpeg")
