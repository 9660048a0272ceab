"""A day's lessons, and one lesson's register."""

import datetime
from collections import Counter
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.attendance import marking, registers, reports
from fanlight.attendance.upkeep import bring_up_to_date
from fanlight.core.clock import local_time, read_moment
from fanlight.core.errors import RecordError
from fanlight.core.labels import MARKS
from fanlight.core.roles import Permission
from fanlight.store import classes, lessons, mark_totals
from fanlight.store.classes import from_number, to_number
from fanlight.store.lessons import Lesson
from fanlight.sync import link
from fanlight_web import downloads, filters
from fanlight_web.context import service, store
from fanlight_web.guard import may, needs
from fanlight_web.own_classes import taught, visible_classes

routes = Blueprint("registers", __name__)
PAGE = 100
LESSON = "/registers/<int(max=281474976710655):class_id>/<int(fixed_digits=12):start>"
DAY = datetime.timedelta(days=1)


def prepare() -> None:
    """Bring the marks up to date before they are read.

    A long backlog is left to the service's own worker, and the page says so.
    """
    link.require_own_registers(service().folder)
    g.is_catching_up = not bring_up_to_date(store(), service().settings, batches=1)


@routes.app_template_global()
def lesson_url(lesson: Lesson, endpoint: str = "registers.lesson", **more: Any) -> str:
    return url_for(endpoint, class_id=lesson.class_id, start=to_number(lesson.start), **more)


@routes.app_template_global()
def register_url(class_name: str, start: datetime.datetime) -> str:
    return url_for("registers.lesson", class_id=classes.id_of(class_name), start=to_number(start))


@routes.app_template_filter()
def local(seconds: float, form: str = "%H:%M") -> str:
    return local_time(seconds).strftime(form)


def _lesson(class_id: int, start: int) -> Lesson:
    prepare()
    if (among := visible_classes()) is not None and class_id not in among:
        abort(404)
    try:
        return registers.require(store(), class_id, from_number(start))
    except (ValueError, RecordError):
        abort(404, "There is no such lesson. It may have been moved or cancelled.")


@routes.get("/registers")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def page() -> str:
    """Show a day's lessons.

    It begins with the viewer's own lessons, if they teach; and at a large site, with those not yet over.
    """
    prepare()
    now, fault = local_time(store().clock.now()), None
    day, among, found, after = datetime.datetime.combine(now, datetime.time()), visible_classes(), list[Lesson](), None
    own = taught()
    try:
        given = filters.given("day", "class", "all", "after")
        if "day" in given:
            day = datetime.datetime.combine(local_time(read_moment(given["day"], "day")), datetime.time())
        if "class" in given:
            among = [classes.require(store(), given["class"], among).id]
        elif own and among is None and "all" not in given:
            among = own
        found, after = _one_page(lessons.Filter(day, day + DAY, among), now, given.get("after"))
    except RecordError as error:
        fault = f"{error}."
    shown = {"lessons": found, "after": after, "day": day.date(), "now": now, "step": DAY, "fault": fault}
    has_timetable = bool(found) or lessons.any_on_record(store())
    is_own = among is own and visible_classes() is None
    return render_template("lessons.html", is_own=is_own, has_timetable=has_timetable, **shown)


def _one_page(wanted: lessons.Filter, now: datetime.datetime, after: str | None) -> tuple[list[Lesson], str | None]:
    found = list(islice(lessons.find(store(), wanted, reports.first_lesson(after or "")), PAGE + 1))
    if len(found) > PAGE and after is None and wanted.since <= now < wanted.before:
        current = (lesson for lesson in lessons.find(store(), wanted) if lesson.end > now)
        found, g.skipped_earlier = list(islice(current, PAGE + 1)), True
    return found[:PAGE], reports.place_of(found[PAGE]) if len(found) > PAGE else None


def _show(template: str, lesson: Lesson) -> str:
    register = registers.of_lesson(store(), service().settings, lesson)
    now = local_time(store().clock.now())
    seats = [line.seat for line in register.lines]
    with_photo = mark_totals.groups_of_the_nameable(store(), [seat.uid for seat in seats])
    shown = {"with_photo": with_photo, "names": Counter(seat.name for seat in seats), "marks": MARKS, "now": now}
    may_mark = may(Permission.MARK_REGISTERS) or (may(Permission.OWN_CLASSES) and lesson.class_id in taught())
    return render_template(template, register=register, lesson=lesson, may_mark=may_mark, **shown)


@routes.get(LESSON)
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def lesson(class_id: int, start: int) -> str:
    return _show("register_lines.html" if "part" in request.args else "register.html", _lesson(class_id, start))


def chosen_mark() -> Any:
    """The mark in a request, or None for taking one back."""
    if (mark := request.values.get("mark")) not in (*MARKS, "unmarked"):
        raise RecordError(f"Give mark as {', '.join(MARKS)} or unmarked")
    return None if mark == "unmarked" else mark


@routes.post(LESSON)
@needs(Permission.MARK_REGISTERS, Permission.OWN_CLASSES)
def mark(class_id: int, start: int) -> ResponseReturnValue:
    held, uid = _lesson(class_id, start), request.form.get("person", "")
    if "rest" in request.form:
        registers.mark_the_rest_absent(store(), service().settings, held)
    else:
        marking.mark_by_hand(store(), service().settings, held, [uid], chosen_mark())
    if "part" in request.form:
        return _show("register_lines.html", held)
    return redirect(lesson_url(held, _anchor=uid or None), 303)


@routes.get(f"{LESSON}.<form>")
@needs(Permission.EXPORT)
def export(class_id: int, start: int, form: str) -> Response:
    held, settings = _lesson(class_id, start), service().settings
    return downloads.table(
        "register",
        form,
        lambda own: (reports.MARK_COLUMNS, reports.of_register(registers.of_lesson(own, settings, held))),
    )
