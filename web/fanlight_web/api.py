"""The JSON API. docs/api.md and `openapi` describe it."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request

from fanlight.core.clock import iso_time, local_time, read_span
from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.gallery import corrections, erasure
from fanlight.gallery.enrolment import Outcome
from fanlight.store import counts, hit_search
from fanlight.store.people import listed
from fanlight_web import consent, filters, hits, looks, people, person_changes, uploads
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.overview import day_span, has_expressions
from fanlight_web.person_page import summary, with_uid

routes = Blueprint("api", __name__, url_prefix="/api/v1")
DEFAULT_LIMIT, MAX_LIMIT = 100, 1000
Json = dict[str, Any]


def limit() -> int:
    if (size := request.args.get("limit", type=int) if request.args.get("limit") else DEFAULT_LIMIT) is None:
        raise RecordError("Give limit as a whole number")
    return min(max(size, 1), MAX_LIMIT)


@routes.get("/health")
@needs(Permission.SEE_DOORS)
def health() -> Json:
    checks = service().health(store())
    return {"ok": all(check.ok for check in checks), "checks": [check._asdict() for check in checks]}


@routes.get("/counts")
@needs(Permission.SEE_DOORS)
def day_counts() -> Json:
    given = filters.given("day", "since", "until", several=("door",))
    if "day" in given and given.keys() & {"since", "until"}:
        raise RecordError("Give either day, or since and until")
    since, before = read_span(given.get("since"), given.get("until"))
    day = hits.day_in("day") or local_time(since or (before and before - 1) or store().clock.now()).date()
    first, end = day_span(day)
    span = since or first, before or (max(end, store().clock.now()) if since else end)
    at = hit_search.doors_meant(store(), filters.all_given().get("door", []))
    shown = counts.expressions(store(), *span, at) if has_expressions() else []
    found: dict[str, list] = {"passages": counts.passages(store(), *span, at), "expressions": shown}
    return {name: [asdict(row) | {"time": iso_time(row.time)} for row in rows] for name, rows in found.items()}


@routes.get("/hits")
@needs(Permission.SEE_HITS)
def hit_list() -> Json:
    found, after = hits.one_page(limit())
    return {"hits": [hit.as_json() for hit in found], "after": after}


@routes.post("/hits/<hit>/reject")
@needs(Permission.CORRECT_HITS)
def reject(hit: str) -> Json:
    corrections.reject(store(), hit, service().settings.listeners)
    return {"withdrawn": hit}


@routes.post("/hits/<hit>/confirm")
@needs(Permission.CORRECT_HITS)
def confirm(hit: str) -> Json:
    corrections.confirm(store(), hit, service().settings.listeners)
    if request.values.get("learn") != "true":
        return {"confirmed": hit}
    why_not = corrections.learn(store(), hit, service().gallery.matcher)
    return {"confirmed": hit, "learned": not why_not, "why_not": why_not}


@routes.get("/people")
@needs(Permission.SEE_PEOPLE)
def people_list() -> Json:
    given = filters.given("q", "id", "after", "limit")
    if "id" not in request.args:
        found, after = people.one_page(limit())
    elif "id" in given and given.keys().isdisjoint(("q", "after")):
        found, after = listed(store(), given["id"]), None
        looks.at(*(person.id for person in found))
    else:  # an empty id must not give everyone, of whom a program would take the first
        raise RecordError("Give an id that is not empty, and no q or after with it")
    return {"people": [person.as_json() for person in found], "after": after}


def _photos(outcomes: list[Outcome]) -> list[Json]:
    return [
        {"file": str(each.file), "added": each.added, "error": each.error, "warnings": each.warnings}
        for each in outcomes
    ]


@routes.post("/people")
@needs(Permission.EDIT_PEOPLE)
def enrol() -> tuple[Json, int]:
    new, outcomes = uploads.enrol_new(is_renewal=request.form.get("renew") == "true")
    return {"id": new.id, "uid": new.uid, "photos": _photos(outcomes)}, 201


@routes.get("/people/<uid>")
@needs(Permission.SEE_PEOPLE)
def person(uid: str) -> Json:
    return summary(with_uid(uid))


@routes.patch("/people/<uid>")
@needs(Permission.EDIT_PEOPLE)
def change(uid: str) -> Json:
    given = request.get_json(silent=True)
    with store().writing():
        person_changes.change(with_uid(uid), given)
    service().gallery.refresh(store())
    return person(uid)


@routes.post("/people/<uid>/withdraw")
@needs(Permission.EDIT_PEOPLE)
def withdraw(uid: str) -> Json:
    consent.withdraw_as_asked(uid)
    return person(uid)


@routes.post("/people/<uid>/consent")
@needs(Permission.EDIT_PEOPLE)
def renew(uid: str) -> Json:
    consent.renew_as_asked(uid)
    return person(uid)


@routes.post("/people/<uid>/photos")
@needs(Permission.EDIT_PEOPLE)
def add_photos(uid: str) -> Json:
    return {"photos": _photos(uploads.add_photos(with_uid(uid), uploads.photos_in_form()))}


@routes.delete("/people/<uid>")
@needs(Permission.EDIT_PEOPLE)
def erase(uid: str) -> Json:
    erasure.erase(store(), [with_uid(uid).id])
    service().gallery.refresh(store())
    return {"erased": uid}


@routes.post("/search")
@needs(Permission.EDIT_PEOPLE)
def search() -> Json:
    return uploads.try_photo()
