"""Importing a roster and photos in the browser: send, answer the questions, preview, confirm, and watch."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from fanlight.attendance.membership import set_classes
from fanlight.core import photos, sheets
from fanlight.core.errors import PhotoError, RecordError, RosterError
from fanlight.core.files import csv_parts
from fanlight.core.roles import Permission
from fanlight.core.text import tidy
from fanlight.gallery import archives, consent, folders, upload_notes, uploading
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.roster import read_roster
from fanlight.gallery.roster_consent import answer
from fanlight.store import audit, groups, uploads
from fanlight.store.uploads import Note, StoredUpload
from fanlight.sync import link
from fanlight_web.context import service, store
from fanlight_web.guard import needs

routes = Blueprint("imports", __name__, url_prefix="/people/import")
MAX_REQUEST_BYTES = 2_000_000_000  # a zip comes in one piece
MAX_FORM_PARTS = 1000
MAX_SHOWN = 100  # notes of each kind
MAX_QUESTIONS = 100  # on one page
STALLED_SECONDS = 120


@routes.url_value_preprocessor
def _allow_large_forms(*_: object) -> None:
    """Raise the limit on a form before the guard reads it. Its files go to nameless temporary ones."""
    request.max_content_length, request.max_form_parts = MAX_REQUEST_BYTES, MAX_FORM_PARTS


@routes.context_processor
def _for_templates() -> dict[str, Any]:
    return {"section": "people", "has_hub": link.has_hub(service().folder)}


def _require(uid: str) -> StoredUpload:
    if not (upload := uploads.find(store(), uid)) or upload.state == "discarded":
        abort(404, "That import was discarded, or lay untouched for too long. Nothing of its files is kept.")
    return upload


def _to(uid: str) -> ResponseReturnValue:
    return redirect(url_for(".page", upload=uid), 303)


def _form(fault: str | None = None) -> str:
    held = [each for each in uploads.listing(store()) if each.state != "discarded"]
    return render_template("import_form.html", fault=fault, uploads=held, max_bytes=MAX_REQUEST_BYTES)


@routes.get("")
@needs(Permission.EDIT_PEOPLE)
def form() -> str:
    return _form()


@routes.post("")
@needs(Permission.EDIT_PEOPLE)
def begin() -> ResponseReturnValue:
    """Begin an import. With `more`, the page's script goes on to send the photos, a few at a time."""
    upload = None
    try:
        upload = uploading.begin(store(), _intake())
        if "more" in request.form:
            return {"page": url_for(".page", upload=upload.uid)}
        _take_photos(upload.uid)
        uploading.close(store(), upload.uid)
    except (RecordError, RosterError) as error:
        if upload:
            uploading.discard(store(), upload.uid)
        return _form(f"{error}."), 400
    return _to(upload.uid)


def _intake() -> Intake:
    file, words = request.files.get("roster"), request.form.get("consent", "")
    roster = read_roster(file.read(sheets.MAX_BYTES + 1), _name(file)[-200:]) if file else None
    statement = consent.checked_words(words) if words.strip() else None
    if not roster and not (statement and "retire" not in request.form):
        raise RecordError("Choose a roster" + ("" if statement else ", or state how the people in the photos agreed"))
    joining = request.form.getlist("groups")
    return Intake((), roster, statement, groups.chosen(store(), joining) if joining else (), "retire" in request.form)


def _name(file: FileStorage) -> str:
    return "".join(filter(str.isprintable, tidy(file.filename or "")))


def _read(file: FileStorage) -> bytes:
    if len(content := file.read(photos.MAX_BYTES + 1)) > photos.MAX_BYTES:
        raise PhotoError(f"it is larger than {photos.MAX_BYTES // 10**6} MB")
    return content


def _take_photos(uid: str) -> None:
    """Store the form's photos. A chosen folder's files come with their paths, which begin with its own name."""
    entries = list[folders.Entry]()
    for field, outer in (("photos", 0), ("folder", 1)):
        loose = []
        for file in filter(None, request.files.getlist(field)):
            if field == "photos" and archives.is_zip(name := _name(file)):
                entries += folders.entries_in_zip(file.stream, Path(name), uploading.ids_in_roster(store(), uid))
            else:
                loose.append((file.filename or "", partial(_read, file)))
        entries += folders.entries_named(loose, Path(), outer)
    uploading.add_photos(store(), uid, entries)


@routes.post("/<upload>/photos")
@needs(Permission.EDIT_PEOPLE)
def add_photos(upload: str) -> ResponseReturnValue:
    """Take more photos. `last` says that no more will follow."""
    _take_photos(_require(upload).uid)
    if "last" in request.form:
        uploading.close(store(), upload)
    return "", 204


def _in_order(notes: Iterable[Note]) -> dict[str, list[Note]]:
    found: dict[str, list[Note]] = {kind: [] for kind in upload_notes.HEADINGS}
    for note in notes:
        found[note.kind].append(note)
    return {kind: each for kind, each in found.items() if each}


def _preview(upload: StoredUpload) -> dict[str, Any]:
    """The questions, or once there are none, what the import would do."""
    job = Import(store(), intake := uploading.intake_of(store(), upload), upload.answers)
    if job.questions:
        return {"questions": job.questions[:MAX_QUESTIONS], "asked": len(job.questions)}
    try:
        changes = upload_notes.of_changes(diff := job.preview(), intake)
    except RosterError as error:
        return {"fault": f"{error}."}
    rows = intake.roster.rows.values() if intake.roster else []
    return {
        "notes": _in_order([*changes, *upload_notes.foreseen(job, intake, diff)]),
        "fingerprint": upload_notes.fingerprint(changes),
        "rows": len(rows),
        "classes": len({name for row in rows for name in row.classes}),
        "left": len(diff.left),
        "doorless": job.groups_without_door,
        "unused": job.unused_columns,
    }


def _shown(upload: StoredUpload) -> dict[str, Any]:
    if upload.state == "waiting":
        return _preview(upload)
    return {"notes": _in_order(uploads.notes(store(), upload.uid)) if upload.state in ("done", "stopped") else {}}


@routes.get("/<upload>")
@needs(Permission.EDIT_PEOPLE)
def page(upload: str) -> str:
    held = _require(upload)
    lists = {"headings": upload_notes.HEADINGS, "problems": upload_notes.PROBLEMS, "max_shown": MAX_SHOWN}
    return render_template("import.html", upload=held, **lists, **_shown(held))


@routes.get("/<upload>/progress")
@needs(Permission.EDIT_PEOPLE)
def progress(upload: str) -> str:
    held = uploads.find(store(), upload)
    is_stalled = held and store().clock.now() - held.touched_at > STALLED_SECONDS
    return render_template("import_progress.html", upload=held, is_stalled=is_stalled)


@routes.post("/<upload>/answers")
@needs(Permission.EDIT_PEOPLE)
def answers(upload: str) -> ResponseReturnValue:
    """Take the answers.

    Each answer comes with its question's text, since the questions may have changed since they were shown.
    """
    texts = request.form.getlist("text")
    given = [answer(text, request.form.get(f"meaning-{number}", "")) for number, text in enumerate(texts)]
    kept = {(each.kind, each.key): each for each in (*_require(upload).answers, *given)}
    uploading.set_answers(store(), upload, [] if "again" in request.form else list(kept.values()))
    return _to(upload)


@routes.post("/<upload>/confirm")
@needs(Permission.EDIT_PEOPLE)
def confirm(upload: str) -> ResponseReturnValue:
    classes = None if link.has_hub(service().folder) else set_classes
    if uploading.confirm(store(), _require(upload).uid, request.form.get("shown", ""), classes):
        service().gallery.refresh(store())
    else:
        flash("Nothing was imported: the records changed after you saw the preview. This is how it now stands.", "bad")
    return _to(upload)


@routes.post("/<upload>/discard")
@needs(Permission.EDIT_PEOPLE)
def discard(upload: str) -> ResponseReturnValue:
    uploading.discard(store(), upload)
    if "quietly" in request.form:
        return "", 204
    flash("Nothing of that import’s files or report is kept.")
    return redirect(url_for(".form"), 303)


@routes.get("/<upload>/problems.csv", defaults={"part": "problems"})
@routes.get("/<upload>/everything.csv", defaults={"part": "everything"})
@needs(Permission.EDIT_PEOPLE)
def download(upload: str, part: str) -> Response:
    notes = _shown(_require(upload)).get("notes", {})
    kinds = [kind for kind in notes if part == "everything" or kind in upload_notes.PROBLEMS]
    lines = (upload_notes.as_line(note) for kind in kinds for note in notes[kind])
    audit.note(store(), "an import's report exported")
    disposition = {"Content-Disposition": f"attachment; filename=import-{part}.csv"}
    return Response(csv_parts(upload_notes.COLUMNS, lines, for_excel=True), mimetype="text/csv", headers=disposition)
