"""The JSON Schemas of what the API gives. Later releases may add keys, so none forbids others."""

from typing import Any, get_args

from fanlight.core.labels import MARKS
from fanlight.store.people import ConsentState

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
WHOLE: Schema = {"type": "integer"}
NUMBER: Schema = {"type": "number"}
FLAG: Schema = {"type": "boolean"}
TIME, DAY = TEXT | {"format": "date-time"}, TEXT | {"format": "date"}


def record(optional: dict[str, Schema] | None = None, **required: Schema) -> Schema:
    """An object. An underscore at the end of a key is left out, as in `class_`."""
    always = {name.rstrip("_"): schema for name, schema in required.items()}
    return {"type": "object", "properties": always | (optional or {}), "required": list(always)}


def many(schema: Schema) -> Schema:
    return {"type": "array", "items": schema}


def or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def one_of(*values: str) -> Schema:
    return TEXT | {"enum": list(values)}


def said(schema: Schema, description: str) -> Schema:
    return schema | {"description": description}


def named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


AFTER = said(or_null(TEXT), "Pass this back for the next page. It is null on the last.")
MARK = one_of(*MARKS, "unmarked")
_STATE = one_of(*get_args(ConsentState))
_PERSON = {
    "uid": said(TEXT, "It never changes, and addresses hold it."),
    "id": said(TEXT, "The college's own."),
    "name": TEXT,
    "consent_state": _STATE,
    "consent": said(TEXT, "The words in which that state was recorded."),
    "expires": said(or_null(DAY), "The last day on which they are named."),
    "expired": FLAG,
    "from_hub": FLAG,
}
_LESSON = {"class_": TEXT, "start": TIME, "end": TIME, "places": many(TEXT), "unmarked": WHOLE}

SCHEMAS = {
    "Error": record(error=said(TEXT, "The cause, in words.")),
    "Check": record(name=TEXT, ok=FLAG, text=TEXT),
    "Counts": record(
        passages=many(record(time=TIME, named=WHOLE, strangers=WHOLE, held=WHOLE)),
        expressions=many(record(time=TIME, expression=TEXT, passages=WHOLE, flags=WHOLE)),
    ),
    "Hit": record(
        id=TEXT,
        time=TIME,
        person=said(TEXT, "Their id."),
        name=TEXT,
        score=NUMBER,
        door=TEXT,
        expression=or_null(TEXT),
        confirmed=FLAG,
        clock_trusted=FLAG,
        sequence=WHOLE,
        held=FLAG,
        entered=FLAG,
    ),
    "ListedPerson": record(None, **_PERSON, photos=WHOLE),
    "Person": record(
        {"hits": said(WHOLE, "Only for a role that may see hits."), "last_seen": or_null(TIME)},
        **_PERSON,
        consented_at=or_null(TIME),
        consent_to_review=FLAG,
        consent_history=many(record(time=TIME, actor=TEXT, state=_STATE, words=TEXT)),
        delete_faces_at=or_null(TIME),
        least_score=NUMBER,
        groups=many(TEXT),
        classes=many(TEXT),
        photos=many(record(photo=WHOLE, quality=NUMBER, added_at=TIME, from_hub=FLAG)),
    ),
    "PhotoOutcome": record(file=TEXT, added=FLAG, error=or_null(TEXT), warnings=many(TEXT)),
    "Face": record(
        {"why_not": TEXT, "why": TEXT},
        box=said(many(WHOLE), "x, y, width and height, in the pixels of the upright photo."),
        person=said(or_null(TEXT), "The only name to act on."),
        needed=or_null(NUMBER),
        candidates=many(record(person=TEXT, name=TEXT, score=NUMBER)),
        picture=said(TEXT, "The face, as a data URL."),
    ),
    "Door": record(
        door=TEXT,
        state=TEXT,
        groups=many(TEXT),
        revoked=FLAG,
        silent=FLAG,
        late=FLAG,
        last_contact=or_null(TIME),
        version=or_null(TEXT),
        waiting=or_null(WHOLE),
        people=or_null(WHOLE),
    ),
    "Class": record(class_=TEXT, code=or_null(TEXT), members=WHOLE, lessons=WHOLE, teachers=many(TEXT)),
    "Lesson": record(None, **_LESSON),
    "Register": record(None, **_LESSON, members=many(record(person=TEXT, name=TEXT, mark=MARK, why=or_null(TEXT)))),
    "Report": record(
        since=TIME,
        until=TIME,
        notes=many(TEXT),
        rows=said(many({"type": "object"}), "Their keys are the report's columns."),
        after=AFTER,
    ),
    "Presence": record(person=TEXT, name=TEXT, place=TEXT, since=TIME),
    "OnSite": record(
        time=TIME,
        caution=TEXT,
        people=many(named("Presence")),
        marked_by_staff=many(named("Presence")),
        gone_out=WHOLE,
        strangers={"type": "object", "additionalProperties": WHOLE},
        out_of_touch=many(record(door=TEXT, place=TEXT, why=TEXT)),
    ),
}
