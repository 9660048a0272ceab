"""The JSON API of classes, registers and reports. docs/api.md describes it."""

import datetime
from itertools import islice

from flask import Blueprint, request

from fanlight.attendance import marking, membership, registers, report_files, reports
from fanlight.core.clock import iso_time
from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.store import classes, lessons, people
from fanlight.store.lessons import Lesson
from fanlight_web import filters
from fanlight_web.api import Json, limit
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.own_classes import visible_classes
from fanlight_web.registers import chosen_mark, prepare
from fanlight_web.reports import one_page, query_for

routes = Blueprint("registers_api", __name__, url_prefix="/api/v1")


@routes.get("/classes")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def class_list() -> Json:
    filters.given()
    prepare()
    return {"classes": membership.listing(store(), visible_classes())}


@routes.get("/lessons")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def lesson_list() -> Json:
    query, size = query_for("marks", "limit"), limit()
    since = query.since or datetime.datetime.combine(datetime.date.today(), datetime.time())
    wanted = lessons.Filter(since, query.before or classes.NEVER, query.classes, query.person)
    found = list(islice(lessons.find(store(), wanted, reports.first_lesson(query.after)), size + 1))
    after = reports.place_of(found[size]) if len(found) > size else None
    return {"lessons": list(map(registers.lesson_as_json, found[:size])), "after": after}


def _lesson() -> Lesson:
    prepare()
    of = classes.require(store(), request.values.get("class", ""), visible_classes())
    return registers.lesson_at(store(), service().settings, of, request.values.get("at"))


def _register(lesson: Lesson) -> Json:
    found = registers.of_lesson(store(), service().settings, lesson)
    members = [line.as_json() for line in found.lines]
    return registers.lesson_as_json(lesson) | {"unmarked": found.counts["unmarked"], "members": members}


@routes.get("/register")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def register() -> Json:
    filters.given("class", "at")
    return _register(_lesson())


@routes.post("/register")
@needs(Permission.MARK_REGISTERS, Permission.OWN_CLASSES)
def mark() -> Json:
    filters.given("class", "at", "mark", "rest", several=("person",))
    lesson, mark, ids = _lesson(), chosen_mark(), request.values.getlist("person")
    if ids and "rest" not in request.values:
        # An unknown id is refused like anyone who is not on this register, so a teacher learns nothing of others.
        uids = [found.uid if (found := people.find(store(), person)) else "" for person in ids]
        marking.mark_by_hand(store(), service().settings, lesson, uids, mark)
    elif not ids and (request.values.get("rest"), mark) == ("true", "absent"):
        registers.mark_the_rest_absent(store(), service().settings, lesson)
    else:
        raise RecordError("Give the person to mark, or else rest=true with mark=absent")
    return _register(lesson)


@routes.get("/reports/<kind>")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def report(kind: str) -> Json:
    query = query_for(kind, "limit")
    made = reports.KINDS[kind].make(store(), service().settings, query)
    rows, after = one_page(made, limit())
    span = {"since": iso_time(made.covers.since.timestamp()), "until": iso_time(made.covers.before.timestamp())}
    return span | {"notes": made.notes, "rows": list(map(report_files.as_json, rows)), "after": after}
