"""The door's page: the live view, and who has come through."""

import base64
import datetime
import time
from itertools import islice
from typing import Any

from flask import Flask, Response, abort, render_template

from fanlight.agent.agent import Agent, View
from fanlight.core.clock import midnight
from fanlight.core.images import resized, to_jpeg
from fanlight.store import hits
from fanlight.store.database import Store

LATEST_HITS = 12
VIEW_WIDTH = 800
STALE_SECONDS = 3
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # an erased face must not live on in a browser's cache
}


def create_app(agent: Agent) -> Flask:
    app = Flask(__name__)
    # Without this, any web site could read the page by pointing a name of its own at this machine.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.add_template_filter(_moment, "moment")

    def summary() -> dict[str, Any]:
        with Store(agent.folder) as store:
            today = hits.counts_since(store, midnight(datetime.date.today()))
            latest = list(islice(hits.find(store, hits.Filter(), LATEST_HITS), LATEST_HITS))
        return {"today": today, "hits": latest, "enrolled": agent.gallery.people}

    @app.get("/")
    def page() -> str:
        return render_template("door.html", **summary())

    @app.get("/summary")
    def summary_part() -> str:
        return render_template("summary.html", **summary())

    @app.get("/view")
    def live_view() -> dict[str, Any]:
        view = agent.view
        if view is None or time.monotonic() - view.at > STALE_SECONDS:
            return {"picture": None, "faces": []}
        height, width = view.image.shape[:2]
        faces = [
            {
                "box": [box.x / width, box.y / height, box.width / width, box.height / height],
                "name": agent.gallery.name_of(person),
            }
            for box, person in view.faces
        ]
        return {"picture": _data_url(view), "faces": faces}

    @app.get("/hits/<hit>.jpg")
    def thumbnail(hit: str) -> Response:
        with Store(agent.folder) as store:
            return Response(hits.thumbnail(store, hit) or abort(404), mimetype="image/jpeg")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    return app


def _data_url(view: View) -> str:
    """The picture travels with its boxes, so that the two always agree."""
    height, width = view.image.shape[:2]
    image = resized(view.image, (VIEW_WIDTH, height * VIEW_WIDTH // width)) if width > VIEW_WIDTH else view.image
    return "data:image/jpeg;base64," + base64.b64encode(to_jpeg(image, 75)).decode()


def _moment(seconds: float) -> str:
    moment = datetime.datetime.fromtimestamp(seconds)
    return f"{moment:%H:%M:%S}" if moment.date() == datetime.date.today() else f"{moment.day} {moment:%b, %H:%M}"
