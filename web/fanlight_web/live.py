"""The live view, as server-sent events. A picture travels with its boxes, so that the two always agree."""

import base64
import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
from flask import Blueprint, Response, abort, current_app

from fanlight.agent.agent import Agent
from fanlight.agent.live_view import View
from fanlight.core import models
from fanlight.core.errors import PhotoError
from fanlight.core.images import resized, to_jpeg
from fanlight.core.roles import Permission
from fanlight.core.values import Box
from fanlight.gallery.portraits import take_portrait
from fanlight.harvest.finder import FaceFinder
from fanlight_web.context import agent
from fanlight_web.guard import needs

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
        self._last: tuple[View | None, bytes] = None, b""

    def events(self, door: Agent, with_overlay: bool) -> Iterator[bytes]:
        """One viewer's stream: each new view, and in a second without one, what is wrong with the camera."""
        view, until = door.live_view.view, time.monotonic() + STREAM_SECONDS
        with door.live_view.watching(with_overlay):
            yield b"retry: 100\n\n"
            while time.monotonic() < until and not door.stop.is_set():
                if fresh := door.live_view.next_view(view, 1):
                    yield self._encoder.submit(self._event, door, view := fresh).result()
                else:
                    yield _as_event({"last_error": door.frame_stats.blind()})

    def _event(self, door: Agent, view: View) -> bytes:
        if self._last[0] is not view:
            self._last = view, _as_event(_describe(door, view))
        return self._last[1]


def _as_event(content: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(content)}\n\n".encode()


def _describe(door: Agent, view: View) -> dict[str, Any]:
    """The view as live.js takes it. Boxes are in shares of the picture's width and height."""
    height, width = view.image.shape[:2]

    def shares(box: Box) -> list[float]:
        return [round(number, 4) for number in (box.x / width, box.y / height, box.width / width, box.height / height)]

    image = resized(view.image, (WIDTH, height * WIDTH // width)) if width > WIDTH else view.image
    content: dict[str, Any] = {
        "picture": data_url(to_jpeg(image, 72)),
        "last_error": door.frame_stats.blind(),
        "faces": [
            {
                "box": shares(face.box),
                "name": door.gallery.name_of(face.person),
                "held": face.held,
                "flag": face.flag,
                "covered": face.covered,
            }
            for face in view.faces
        ],
    }
    if overlay := view.overlay:
        tint = np.zeros((*overlay.changed.shape, 4), np.uint8)
        tint[overlay.changed], tint[overlay.skin > 0] = MOTION, SKIN
        content |= {
            "tint": data_url(cv2.imencode(".png", tint)[1].tobytes(), "png"),
            "ovals": list(map(shares, overlay.ovals)),
        }
    return content


def _stream(with_overlay: bool) -> Response:
    viewers: Viewers = current_app.extensions["viewers"]
    if not viewers.seats.acquire(blocking=False):
        abort(503, f"{MAX_VIEWERS} people are already watching.")
    response = Response(viewers.events(agent(), with_overlay), mimetype="text/event-stream")
    response.call_on_close(viewers.seats.release)
    return response


@routes.get("/live")
@needs(Permission.SEE_HITS)
def faces() -> Response:
    return _stream(with_overlay=False)


@routes.get("/live/overlay")
@needs(Permission.ADMINISTER)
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
