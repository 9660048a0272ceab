"""The audit log's page."""

from flask import Blueprint, render_template, request

from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.core.text import tidy
from fanlight.store import audit
from fanlight_web.context import store
from fanlight_web.guard import needs
from fanlight_web.person_search import person_meant

routes = Blueprint("audit_log", __name__)
PAGE = 100


@routes.get("/audit")
@needs(Permission.ADMINISTER)
def page() -> str:
    filters = {
        name: text for name in ("person", "text") if (text := tidy(request.args.get(name, "").replace("\0", ""))[:200])
    }
    found, fault, before = [], None, min(max(request.args.get("after", 0, int), 0), 2**62)
    try:
        person = person_meant(filters["person"]).id if "person" in filters else ""
        found = audit.latest(store(), PAGE + 1, person, filters.get("text", ""), before)
    except RecordError as error:
        fault = f"{error}."
    after = found[PAGE - 1].id if len(found) > PAGE else None
    return render_template("audit.html", entries=found[:PAGE], after=after, filters=filters, fault=fault)
