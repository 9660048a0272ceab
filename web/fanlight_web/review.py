"""The review of held hits: each suspected photo is confirmed as a real person, or rejected."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.core.roles import Permission
from fanlight.gallery import corrections
from fanlight.store import erased, held_hits
from fanlight_web import hits
from fanlight_web.context import service, store
from fanlight_web.guard import needs

routes = Blueprint("review", __name__)


@routes.get("/review")
@needs(Permission.SEE_HITS)
def page() -> str:
    found, after = hits.one_page(hits.PAGE, only_held=True)
    return render_template(
        "review.html", hits=found, after=after, filters=hits.kept_filters(), waiting=held_hits.count(store())
    )


def _back() -> ResponseReturnValue:
    return redirect(url_for(".page", after=request.args.get("after"), **hits.kept_filters()), 303)


@routes.post("/review/<hit>/confirm")
@needs(Permission.CORRECT_HITS)
def confirm(hit: str) -> ResponseReturnValue:
    corrections.confirm(store(), hit, service().settings.listeners)
    flash("Confirmed. It is now an ordinary hit.")
    return _back()


@routes.post("/review/<hit>/reject")
@needs(Permission.CORRECT_HITS)
def reject(hit: str) -> ResponseReturnValue:
    with store().writing():
        if not erased.among(store(), [hit]):  # not after a second tap
            corrections.reject_held(store(), hit, service().settings.listeners)
    flash("Rejected. It counts as a stranger.")
    return _back()
