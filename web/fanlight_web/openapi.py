"""The OpenAPI description of the API. It lists the routes that this machine has, so none can be left out."""

import re
from dataclasses import dataclass, field

from flask import Blueprint, current_app, request

from fanlight.attendance.reports import KINDS
from fanlight.core.roles import PERMISSIONS, Permission
from fanlight.core.text import MAX_TEXT_LENGTH
from fanlight_web.api import DEFAULT_LIMIT, MAX_LIMIT
from fanlight_web.api_schemas import (
    AFTER,
    DAY,
    FLAG,
    MARK,
    NUMBER,
    SCHEMAS,
    TEXT,
    WHOLE,
    Schema,
    many,
    named,
    one_of,
    or_null,
    record,
    said,
)
from fanlight_web.downloads import TYPES
from fanlight_web.guard import needed_for, needs
from fanlight_web.uploads import MAX_PHOTOS

routes = Blueprint("openapi", __name__)
JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
FAILURES = {
    "400": "What was asked for is wrong, or is not allowed for this record.",
    "401": "There is no valid token.",
    "403": "The token's role may not do this.",
    "404": "There is no such thing.",
    "413": "The request is too large.",
    "503": "The database cannot be used just now.",
}


@dataclass(frozen=True)
class Operation:
    """What one route takes and gives."""

    summary: str
    gives: Schema | tuple[str, ...]  # JSON, or a file of one of these media types
    query: dict[str, Schema] = field(default_factory=dict)
    body: dict[str, Schema] = field(default_factory=dict)  # by media type
    required: tuple[str, ...] = ()  # of the query
    status: str = "200"


SHORT = TEXT | {"minLength": 1, "maxLength": MAX_TEXT_LENGTH}
TRUE = one_of("true")
MOMENT = said(TEXT, "A day, or a time such as 2027-01-04T08:30.") | {"examples": ["2027-01-04"]}
SPAN = {"since": MOMENT, "until": MOMENT}
PAGE = {"limit": said(WHOLE, f"{DEFAULT_LIMIT} unless given, and at most {MAX_LIMIT}."), "after": TEXT}
SOMEONE = said(TEXT, "An id, or a name or part of one that fits one person.")
PHOTOS = many(TEXT | {"format": "binary"}) | {"minItems": 1, "maxItems": MAX_PHOTOS}
OUTCOMES, PERSON = many(named("PhotoOutcome")), named("Person")
REPORT = {"class": many(TEXT), "person": SOMEONE, **SPAN, "percent": NUMBER, "days": WHOLE}
LESSON = {"class": TEXT, "at": MOMENT}
IN_PATH = {"kind": one_of(*KINDS), "form": one_of(*TYPES)}
CHANGES = {
    "id": SHORT,
    "name": SHORT,
    "expires": or_null(DAY),
    "consent": said(SHORT, "Read as a roster's cell is: a yes, a refusal or pending. It never undoes a withdrawal."),
    "classes": said(many(SHORT), "All of their classes. One that is unknown is made."),
    "groups": said(many(SHORT) | {"minItems": 1}, "All of their groups. Each must exist."),
}
NEW_PERSON = {"id": TEXT, "expires": DAY, "groups": said(TEXT, "With commas between."), "renew": TRUE}

OPERATIONS = {  # by endpoint
    "openapi.description": Operation("This description", {"type": "object"}),
    "api.health": Operation("The lines of the page's health", record(ok=FLAG, checks=many(named("Check")))),
    "api.day_counts": Operation("Anonymous counts", named("Counts"), {"day": DAY, **SPAN, "door": many(TEXT)}),
    "api.hit_list": Operation(
        "Hits, newest first",
        record(hits=many(named("Hit")), after=AFTER),
        {"person": many(SOMEONE), **SPAN, "door": many(TEXT), "group": many(TEXT), "held": FLAG, **PAGE},
    ),
    "hits.thumbnail": Operation("A hit's face", ("image/jpeg",)),
    "api.reject": Operation("Withdraw a hit", record(withdrawn=TEXT)),
    "api.confirm": Operation(
        "Confirm a hit, or release a held one",
        record({"learned": FLAG, "why_not": or_null(TEXT)}, confirmed=TEXT),
        {"learn": said(FLAG, "Add the face to their photos.")},
    ),
    "api.people_list": Operation(
        "People, in order of id",
        record(people=many(named("ListedPerson")), after=AFTER),
        {"q": said(TEXT, "Words of a name or an id."), "id": said(TEXT, "The college's id, exactly."), **PAGE},
    ),
    "api.enrol": Operation(
        "Enrol someone who has agreed",
        record(id=TEXT, uid=TEXT, photos=OUTCOMES),
        body={MULTIPART: record(NEW_PERSON, name=SHORT, consent=SHORT, photos=PHOTOS)},
        status="201",
    ),
    "api.person": Operation("A person's record", PERSON),
    "api.change": Operation(
        "Change the given parts of a record: all of them, or none",
        PERSON,
        body={JSON: record(CHANGES) | {"additionalProperties": False}},
    ),
    "api.withdraw": Operation("Withdraw their consent", PERSON, body={FORM: record({"note": TEXT})}),
    "api.renew": Operation(
        "Record new consent, also after a withdrawal", PERSON, body={FORM: record({"expires": DAY}, consent=SHORT)}
    ),
    "api.add_photos": Operation("Add photos", record(photos=OUTCOMES), body={MULTIPART: record(photos=PHOTOS)}),
    "api.erase": Operation("Erase a person for good", record(erased=TEXT)),
    "api.search": Operation(
        "Say who is in a photo",
        record(faces=many(named("Face")), more=said(FLAG, "It has further, smaller faces that were not tried.")),
        body={MULTIPART: record(photos=PHOTOS | {"maxItems": 1})},
    ),
    "fleet.door_list": Operation("A hub's doors", record(doors=many(named("Door")))),
    "registers_api.class_list": Operation("Classes", record(classes=many(named("Class")))),
    "registers_api.lesson_list": Operation(
        "Lessons, from today unless told otherwise",
        record(lessons=many(named("Lesson")), after=AFTER),
        {"class": many(TEXT), "person": SOMEONE, **SPAN, **PAGE},
    ),
    "registers_api.register": Operation("A lesson's register", named("Register"), LESSON, required=("class",)),
    "registers_api.mark": Operation(
        "Mark people, or mark the rest absent",
        named("Register"),
        {**LESSON, "mark": MARK, "person": many(said(TEXT, "An id.")), "rest": TRUE},
        required=("class", "mark"),
    ),
    "registers_api.report": Operation("A report; each kind takes some of the filters", named("Report"), REPORT | PAGE),
    "reports.export": Operation("A whole report as a file", tuple(TYPES.values()), REPORT),
    "onsite.listing": Operation("Who is on site", named("OnSite")),
}


def _described(endpoint: str, in_path: list[str]) -> Schema:
    operation = OPERATIONS[endpoint]
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": IN_PATH.get(name, SHORT)} for name in in_path
    ]
    parameters += [
        {"name": name, "in": "query", "required": name in operation.required, "schema": schema}
        for name, schema in operation.query.items()
    ]
    gives = operation.gives
    content: Schema = {kind: {} for kind in gives} if isinstance(gives, tuple) else {JSON: {"schema": gives}}
    failures = {status: {"$ref": f"#/components/responses/{status}"} for status in FAILURES}
    roles = sorted({role for permission in needed_for(endpoint) for role in PERMISSIONS[permission]})
    described = {
        "operationId": endpoint.replace(".", "_"),
        "summary": operation.summary,
        "description": f"Open to: {', '.join(roles)}.",
        "parameters": parameters,
        "responses": {operation.status: {"description": "Done.", "content": content}} | failures,
    }
    if operation.body:
        is_needed = any(kind == JSON or schema["required"] for kind, schema in operation.body.items())
        bodies = {kind: {"schema": schema} for kind, schema in operation.body.items()}
        described["requestBody"] = {"required": is_needed, "content": bodies}
    return described


@routes.get("/api/v1/openapi.json")
@needs(Permission.OWN_ACCOUNT)
def description() -> Schema:
    from importlib.metadata import version  # slow to import

    paths: dict[str, Schema] = {}
    for rule in current_app.url_map.iter_rules():
        if rule.rule.startswith("/api/"):
            (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
            path = re.sub("<(.+?)>", r"{\1}", rule.rule)
            paths.setdefault(path, {})[method.lower()] = _described(rule.endpoint, re.findall("{(.+?)}", path))
    failure = {"content": {JSON: {"schema": named("Error")}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Fanlight", "version": version("fanlight")},
        "servers": [{"url": request.script_root or "/"}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {status: {"description": words} | failure for status, words in FAILURES.items()},
            "schemas": SCHEMAS,
        },
    }
