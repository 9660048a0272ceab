"""The first page: today, and health. At a door it has the live view too, and at a hub the doors."""

import datetime
from itertools import islice
from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from fanlight.agent.agent import Agent
from fanlight.core.clock import midnight
from fanlight.core.labels import LABELS
from fanlight.core.roles import Permission
from fanlight.store import counts, held_hits, hit_search
from fanlight_web import looks
from fanlight_web.charts import Chart
from fanlight_web.context import service, store
from fanlight_web.guard import may, needs
from fanlight_web.menu import menu

routes = Blueprint("overview", __name__)
LATEST_HITS = 6


def day_span(day: datetime.date) -> tuple[float, float]:
    return midnight(day), midnight(day + datetime.timedelta(days=1))


def _latest_hits() -> list[hit_search.ListedHit]:
    looks.at_list(Permission.SEE_HITS)
    return list(islice(hit_search.find(store(), hit_search.HitFilter(), LATEST_HITS), LATEST_HITS))


def has_expressions() -> bool:
    """Whether expressions may be shown. At a hub they may also be off by the settings for all doors."""
    if isinstance(here := service(), Agent):
        return here.settings.expressions.enabled
    from fanlight.hub.fleet_settings import with_expressions_of

    return with_expressions_of(store(), here.settings).expressions.enabled


def _today() -> dict[str, Any]:
    span, kinds = day_span(datetime.date.today()), ("named", "strangers")
    passages, shown = counts.passages(store(), *span), counts.expressions(store(), *span)
    expressions = Chart.of((*LABELS, "unsure"), ((row.time, row.expression, row.passages) for row in shown))
    return {
        "passages": Chart.of(kinds, ((row.time, kind, getattr(row, kind)) for row in passages for kind in kinds)),
        "expressions": expressions if has_expressions() else None,
        "flags": sum(row.flags for row in shown),
        "fewest": counts.MIN_PASSAGES,
        "hits": _latest_hits() if may(Permission.SEE_HITS) else None,
        "held": held_hits.count(store()),
        "enrolled": service().gallery.people,
        "health": service().health(store()),
    }


@routes.get("/")
@needs(Permission.OWN_ACCOUNT)
def page() -> ResponseReturnValue:
    """Show the first page. A role that has no part in this page is sent on to the first one that it has."""
    if not may(Permission.SEE_DOORS):
        return redirect(url_for(menu()[0].endpoint), 303)
    return render_template("overview.html", **_today())


@routes.get("/today")
@needs(Permission.SEE_DOORS)
def part() -> str:
    return render_template("today.html", **_today())
