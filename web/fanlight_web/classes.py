"""Classes: their members and teachers, and importing class lists and timetables."""

import datetime

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.attendance import membership, scheduling
from fanlight.attendance.class_import import import_list
from fanlight.attendance.class_lists import read_class_list
from fanlight.attendance.timetable import Term
from fanlight.attendance.timetable_files import read_timetable
from fanlight.core.clock import local_time, read_moment
from fanlight.core.errors import RecordError, SheetError
from fanlight.core.roles import Permission
from fanlight.core.sheets import MAX_BYTES
from fanlight.core.text import items_in, searchable
from fanlight.gallery.consent import add_without_consent
from fanlight.store import classes, people
from fanlight.store.classes import SchoolClass
from fanlight_web import filters
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.own_classes import visible_classes
from fanlight_web.person_search import person_meant
from fanlight_web.registers import prepare

routes = Blueprint("classes", __name__)
PAGE = 200
CLASS = "/classes/<int(max=281474976710655):class_id>"


def _list_page(**more: object) -> str:
    words = searchable(filters.given("find").get("find", "")).split()
    found = classes.find_all(store(), visible_classes())
    found = [each for each in found if all(word in searchable(f"{each.name} {each.code}") for word in words)]
    shown = membership.listing(store(), [each.id for each in found[:PAGE]])
    return render_template("classes.html", classes=shown, total=len(found), id_of=classes.id_of, **more)


@routes.get("/classes")
@needs(Permission.SEE_REGISTERS, Permission.EDIT_PEOPLE, Permission.OWN_CLASSES)
def page() -> str:
    prepare()
    return _list_page()


def _imported(what: str, dry_run: bool) -> list[str]:
    """Import the file that was sent, or only see what that would do. Returns the account of it."""
    if not (file := request.files.get("file")):
        raise RecordError("Choose a file")
    content, name = file.read(MAX_BYTES + 1), file.filename or ""
    if what == "list":
        return import_list(store(), read_class_list(content, name), add_without_consent, dry_run).sentences()
    ends = [request.form.get(field) for field in ("term_start", "term_end")]
    term = Term(*(local_time(read_moment(text, "the term's days")).date() if text else None for text in ends))
    timetable = read_timetable(content, name, term, datetime.date.today())
    return (scheduling.compare if dry_run else scheduling.import_timetable)(
        store(), service().settings, timetable
    ).sentences()


@routes.post("/classes/import/<any(list, timetable):what>")
@needs(Permission.EDIT_PEOPLE)
def import_file(what: str) -> ResponseReturnValue:
    prepare()
    try:
        dry_run = "apply" not in request.form
        result = [
            "Nothing has changed yet. Import would do this:" if dry_run else "Imported.",
            *_imported(what, dry_run),
        ]
        fault = False
    except (SheetError, RecordError) as error:
        result, fault = [f"{error}."], True
    shown = {"what": what, "result": result, "is_fault": fault}
    return render_template("import_result.html", **shown) if "part" in request.form else _list_page(**shown)


def _class(class_id: int) -> SchoolClass:
    prepare()
    among = visible_classes()
    return next(
        iter(classes.find_all(store(), [class_id] if among is None or class_id in among else [])), None
    ) or abort(404)


def _class_page(of: SchoolClass, **more: object) -> str:
    teachers = classes.teachers(store(), [of.id]).get(of.id, [])
    return render_template(
        "class.html", of=of, teachers=teachers, members=membership.present_members(store(), of.id), **more
    )


@routes.get(CLASS)
@needs(Permission.SEE_REGISTERS, Permission.EDIT_PEOPLE, Permission.OWN_CLASSES)
def one(class_id: int) -> str:
    return _class_page(_class(class_id))


@routes.post(CLASS)
@needs(Permission.EDIT_PEOPLE)
def change(class_id: int) -> ResponseReturnValue:
    of, form = _class(class_id), request.form
    try:
        if "teachers" in form:
            membership.set_teachers(store(), of, items_in(form["teachers"]))
            flash("The teachers are saved.")
        else:
            person = person_meant(form["add"]) if "add" in form else people.require(store(), form.get("remove", ""))
            membership.change_by_hand(store(), of.name, [person.id], join="add" in form)
            flash(f"{person.name} is {'now' if 'add' in form else 'no longer'} in {of.name}.")
    except RecordError as error:
        return _class_page(of, fault=f"{error}."), 400
    return redirect(url_for(".one", class_id=of.id), 303)
