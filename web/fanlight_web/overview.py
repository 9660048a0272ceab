"""The first page: today, and health. At a door it has the live view too, and at a hub the doors."""

import datetime
from itertools import islice
from typing import Any

from flask import Blueprint, render_template

from fanlight.core.clock import midnight
from fanlight.core.labels import LABELS
from fanlight.store import counts, hit_search
from fanlight_web.charts import Chart
from fanlight_web.context import service, store

routes = Blueprint("overview", __name__)
LATEST_HITS = 6


def day_span(day: datetime.date) -> tuple[float, float]:
    return midnight(day), midnight(day + datetime.timedelta(days=1))


def _today() -> dict[str, Any]:
    span, kinds = day_span(datetime.date.today()), ("named", "strangers")
    passages, shown = counts.passages(store(), *span), counts.expressions(store(), *span)
    expressions = Chart.of((*LABELS, "unsure"), ((row.time, row.expression, row.passages) for row in shown))
    return {
        "passages": Chart.of(kinds, ((row.time, kind, getattr(row, kind)) for row in passages for kind in kinds)),
        "expressions": expressions if service().settings.expressions.enabled else None,
        "flags": sum(row.flags for row in shown),
        "fewest": counts.MIN_PASSAGES,
        "hits": list(islice(hit_search.find(store(), hit_search.Filter(), LATEST_HITS), LATEST_HITS)),
        "enrolled": service().gallery.people,
        "health": service().health(store()),
    }


@routes.get("/")
def page() -> str:
    return render_template("overview.html", **_today())


@routes.get("/today")
def part() -> str:
    return render_template("today.html", **_today())
