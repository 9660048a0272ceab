"""Who is on site now, as a page that prints and in the API."""

from typing import Any

from flask import Blueprint, render_template

from fanlight.attendance import onsite
from fanlight.core.roles import Permission
from fanlight_web import filters
from fanlight_web.context import service, store
from fanlight_web.guard import needs

routes = Blueprint("onsite", __name__)


def _found() -> onsite.OnSite:
    filters.given()
    return onsite.now(store(), service().settings)


@routes.get("/onsite")
@needs(Permission.SEE_ON_SITE)
def page() -> str:
    return render_template("onsite.html", found=_found(), caution=onsite.CAUTION)


@routes.get("/api/v1/onsite")
@needs(Permission.SEE_ON_SITE)
def listing() -> dict[str, Any]:
    return _found().as_json()
