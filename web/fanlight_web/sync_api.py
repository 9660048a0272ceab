"""Where doors call their hub."""

from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, Response, abort, current_app, request
from pydantic import ValidationError

from fanlight.hub.hub import Hub
from fanlight.store import audit, doors
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.sync import wire
from fanlight_web.context import store
from fanlight_web.guard import bearer, open_to

routes = Blueprint("sync", __name__, url_prefix=wire.PATH)
Question = TypeVar("Question", bound=wire.Message)


def _answer(kind: type[Question], answer: Callable[[Hub, Store, Door, Question], wire.Message]) -> Response:
    if not (door := doors.with_token(store(), bearer(request) or "")):
        abort(401, "That token is wrong or revoked.")
    audit.actor.set(f"door {door.name}")
    request.max_content_length = wire.MAX_UPLOAD_BYTES
    try:
        question = kind.model_validate_json(request.get_data())
    except ValidationError as error:
        abort(400, wire.fault(error))
    reply = answer(current_app.extensions["service"], store(), door, question)
    return Response(reply.model_dump_json(), mimetype="application/json")


@routes.post("/hits")
@open_to("door")
def hits() -> Response:
    return _answer(wire.Upload, Hub.take)


@routes.post("/changes")
@open_to("door")
def changes() -> Response:
    return _answer(wire.ChangesRequest, Hub.changes)
