"""Puts together the pages of a door or of a hub."""

import datetime
import hashlib
from typing import Any

from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from fanlight.agent.agent import Agent
from fanlight.core.errors import FanlightError, RateLimitError, StoreError
from fanlight.store import state
from fanlight.store.accounts import new_first_link
from fanlight.sync import link
from fanlight.sync.service import Service
from fanlight_web import (
    accounts,
    api,
    attention,
    audit_log,
    campus,
    classes,
    consent,
    context,
    door_access,
    guard,
    hits,
    imports,
    live,
    looks,
    monitoring,
    onsite,
    openapi,
    overview,
    people,
    registers,
    registers_api,
    reports,
    review,
    setup,
    signin,
)
from fanlight_web.menu import menu
from fanlight_web.proxy import BehindProxy

MAX_UPLOAD_BYTES = 50_000_000
STATUSES = {StoreError: 503, RateLimitError: 429}  # any other error of ours is the request's fault
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # an erased face must not live on in a browser's cache
}


def create_app(service: Service) -> Flask:
    app, is_door = Flask("fanlight_web"), isinstance(service, Agent)
    with service.open() as store:
        app.secret_key = key = state.secret(store, state.COOKIE_KEY)
        first_link = new_first_link(store) if signin.gives_first_link(service) else None
    app.config.update(
        # Cookies are not kept apart by port, and a hub and a door may share a machine.
        SESSION_COOKIE_NAME=f"fanlight-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
        MAX_FORM_PARTS=40,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions |= {
        "service": service,
        "first_link": first_link,
        "viewers": live.Viewers(),
    }
    guard.install(app, service.settings.page)
    parts = [
        signin,
        campus,
        accounts,
        audit_log,
        overview,
        hits,
        people,
        imports,
        attention,
        consent,
        api,
        openapi,
        monitoring,
        registers,
        registers_api,
        reports,
        review,
        classes,
        onsite,
    ]
    if is_door:
        parts += [live, setup]
    else:
        from fanlight_web import fleet, sync_api  # a door need not load the wire format

        parts += [fleet, sync_api]
    for part in parts:
        app.register_blueprint(part.routes)
    app.register_blueprint(door_access.at_door if is_door else door_access.at_hub)
    app.add_template_filter(_moment, "moment")
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals |= {
        "is_door": is_door,
        "site_name": service.name,
        "keeps_registers": lambda: not link.has_hub(service.folder),
        "menu": menu,
    }
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(FanlightError, _explain)
    app.after_request(_finish)
    app.after_request(looks.note)
    app.teardown_appcontext(context.close_store)
    if proxies := service.settings.page.proxies:
        app.wsgi_app = BehindProxy(app.wsgi_app, proxies)  # type: ignore[method-assign]
    return app


def _explain(error: Any) -> Response:
    if isinstance(error, HTTPException):
        status, words = error.code or 500, error.description
    else:
        status, words = next((STATUSES[kind] for kind in STATUSES if isinstance(error, kind)), 400), f"{error}."
    if status == 413:
        words = f"That is too much to send at once: the limit is {(request.max_content_length or 0) / 1e6:g} MB."
    is_page = not request.path.startswith(("/api/", "/sync/"))
    return make_response(render_template("error.html", words=words) if is_page else {"error": words}, status)


def _finish(response: Response) -> Response:
    response.headers.update(HEADERS)
    if response.status_code == 303 and "X-In-Place" in request.headers:
        response.status_code = 204  # forms.js goes there itself; fetch would use up the messages on the way
    if response.status_code != 413:  # or the server would read what is left of the request into memory, in one piece
        while request.content_length and request.stream.read(65_536):
            pass
    return response


def _moment(when: float | str) -> str:
    moment = datetime.datetime.fromisoformat(when) if isinstance(when, str) else datetime.datetime.fromtimestamp(when)
    if moment.date() == (today := datetime.date.today()):
        return f"{moment:%H:%M:%S}"
    return f"{moment.day} {moment:%b}{'' if moment.year == today.year else f' {moment.year}'}, {moment:%H:%M}"
