"""Hits: filter, page, export and correct."""

import datetime
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.clock import read_span
from fanlight.core.errors import RecordError
from fanlight.core.files import csv_parts
from fanlight.core.roles import Permission
from fanlight.gallery import corrections
from fanlight.store import audit, doors, erased, faces, held_hits, hit_search, hits
from fanlight.store.hit_search import HitFilter, ListedHit
from fanlight_web import filters
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.person_search import person_meant

routes = Blueprint("hits", __name__)
PAGE = 24
SEVERAL = ("person", "door", "group")


def day_in(field: str) -> datetime.date | None:
    try:
        day = datetime.date.fromisoformat(text) if (text := request.values.get(field)) else None
    except ValueError:
        day = datetime.date.min
    if day and not 1970 < day.year < 9000:
        raise RecordError(f"Give {field} as a date, such as 2027-01-31")
    return day


def wanted(*others: str) -> HitFilter:
    """The request's filters. `others` names the parameters that are not filters."""
    given = filters.given("since", "until", "held", "after", "limit", *others, several=SEVERAL)
    lists = filters.all_given()
    if given.get("held", "false") not in ("true", "false"):
        raise RecordError("Give held as true or false")
    since, before = read_span(given.get("since"), given.get("until"))
    ids, at, groups = (lists.get(name, []) for name in SEVERAL)
    ids = [person_meant(text).id for text in ids]
    return HitFilter.of(store(), ids, at, groups, since=since, before=before, held=given.get("held") == "true")


def one_page(size: int, only_held: bool = False) -> tuple[list[ListedHit], str | None]:
    """The hits, and the value of `after` that gives the next page."""
    chosen = replace(wanted(), held=True) if only_held else wanted()
    if after := request.args.get("after"):
        time, _, hit = after.partition("_")
        try:
            chosen = replace(chosen, before=float(time), id=hit)
        except ValueError:
            raise RecordError("That is not a place in the list of hits") from None
    found = list(islice(hit_search.find(store(), chosen, size + 1), size + 1))
    return found[:size], f"{found[size - 1].time!r}_{found[size - 1].id}" if len(found) > size else None


def kept_filters() -> dict[str, Any]:
    known = (*SEVERAL, "since", "until", "held")
    return {name: values for name, values in filters.all_given().items() if values and name in known}


@routes.get("/hits")
@needs(Permission.SEE_HITS)
def page() -> ResponseReturnValue:
    if request.args.get("held") == "true":
        return redirect(url_for("review.page", **kept_filters()))
    try:
        if "export" in request.args:  # a button of the form, so it has what is typed
            wanted("export")
            return redirect(url_for(".export", **kept_filters()))
        (found, after), fault = one_page(PAGE), None
    except RecordError as error:
        found, after, fault = [], None, f"{error}."
    return render_template(
        "hits.html",
        hits=found,
        after=after,
        fault=fault,
        filters=kept_filters(),
        doors=doors.names(store()),
        held=held_hits.count(store()),
    )


@routes.get("/hits.csv")
@needs(Permission.EXPORT)
def export() -> Response:
    chosen, open_store = wanted(), service().open
    audit.note(store(), "hits exported")

    def parts() -> Iterator[bytes]:
        with open_store() as own:  # the request's is closed before the last row is sent
            rows = (hit.as_json().values() for hit in hit_search.find(own, chosen))
            yield from csv_parts(list(ListedHit.COLUMNS), rows, for_excel=True)

    return Response(parts(), mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=hits.csv"})


@routes.get("/hits/<hit>.jpg")
@routes.get("/api/v1/hits/<hit>/thumbnail")
@needs(Permission.SEE_HITS)
def thumbnail(hit: str) -> Response:
    return Response(hits.thumbnail(store(), hit) or abort(404), mimetype="image/jpeg")


def _back() -> ResponseReturnValue:
    return redirect(url_for(".page", after=request.args.get("after"), **kept_filters()), 303)


@routes.post("/hits/<hit>/reject")
@needs(Permission.CORRECT_HITS)
def reject(hit: str) -> ResponseReturnValue:
    with store().writing():
        if not erased.among(store(), [hit]):  # not after a second tap
            corrections.reject(store(), hit, service().settings.listeners)
    flash("The hit is withdrawn. That person now needs a closer match to be named.")
    return _back()


@routes.post("/hits/<hit>/confirm")
@needs(Permission.CORRECT_HITS)
def confirm(hit: str) -> ResponseReturnValue:
    corrections.confirm(store(), hit, service().settings.listeners)
    if "learn" not in request.form:
        flash("Confirmed.")
    elif (why_not := corrections.learn(store(), hit, service().gallery.matcher)) and not _is_learned(hit):
        flash(f"Confirmed. The face was not added to their photos: {why_not}.")
    else:
        flash("Confirmed, and the face is added to their photos.")
    return _back()


def _is_learned(hit: str) -> bool:
    """Whether a hit's face is already among its person's photos, as when a tap comes twice."""
    return any(faces.has(store(), each.person, hit) for each in hits.with_ids(store(), [hit]))
