"""Where doors call their hub."""

from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, Response, abort, current_app, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from fanlight.core.errors import TokenError
from fanlight.hub import tokens
from fanlight.hub.hub import Hub
from fanlight.store import audit
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.sync import wire
from fanlight_web.context import store
from fanlight_web.guard import bearer, open_to

routes = Blueprint("sync", __name__, url_prefix=wire.PATH)
Question = TypeVar("Question", wire.Upload, wire.ChangesRequest)


def _answer(kind: type[Question], answer: Callable[[Hub, Store, Door, Question], wire.Message]) -> Response:
    caller = tokens.caller(store(), bearer(request) or "")
    audit.actor.set(f"door {caller.name if isinstance(caller, Door) else caller.door}")
    request.max_content_length = wire.MAX_UPLOAD_BYTES
    try:
        question = kind.model_validate_json(request.get_data())
    except ValidationError as error:
        abort(400, wire.fault(error))
    if isinstance(caller, Door):
        reply = answer(current_app.extensions["service"], store(), caller, question)
    else:
        reply = tokens.answer_revoked(store(), caller, question)
    return Response(reply.model_dump_json(), mimetype="application/json")


@routes.errorhandler(TokenError)
def _refuse(error: TokenError) -> ResponseReturnValue:
    return {"error": f"{error}."}, 401, {wire.REFUSAL_HEADER: error.why}


@routes.post("/hits")
@open_to("door")
def hits() -> Response:
    return _answer(wire.Upload, Hub.take)


@routes.post("/changes")
@open_to("door")
def changes() -> Response:
    return _answer(wire.ChangesRequest, Hub.changes)
