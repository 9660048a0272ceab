"""The attendance reports, as pages with plots and as files."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fanlight.attendance import report_files
from fanlight.attendance.reports import KINDS, Query, Report, Row
from fanlight.core.errors import RecordError
from fanlight.core.roles import Permission
from fanlight.store import people
from fanlight.store.database import Store
from fanlight_web import downloads, filters
from fanlight_web.charts import Chart
from fanlight_web.context import service, store
from fanlight_web.guard import needs
from fanlight_web.own_classes import visible_classes
from fanlight_web.person_search import person_meant
from fanlight_web.registers import prepare

routes = Blueprint("reports", __name__)
PAGE = 100
NEEDED = {"class": "class", "student": "person"}  # the filter without which a report's page shows only its form


def _require(kind: str) -> None:
    if kind not in KINDS:
        abort(404, f"There is no such report. There are: {', '.join(KINDS)}.")


def query_for(kind: str, *others: str) -> Query:
    """The request's filters. `others` names the parameters that are not filters."""
    _require(kind)
    prepare()
    given = {name: values for name, values in filters.all_given().items() if name not in others}
    return report_files.read_query(store(), kind, given, person_meant, visible_classes())


def one_page(report: Report, size: int) -> tuple[list[Row], str | None]:
    """The rows, and the value of `after` that gives the next page."""
    found = list(islice(report.rows, size + 1))
    return [row for _, row in found[:size]], found[size][0] if len(found) > size else None


@routes.get("/reports")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def first() -> ResponseReturnValue:
    return redirect(url_for(".page", kind=next(iter(KINDS))))


@routes.get("/reports/<kind>")
@needs(Permission.SEE_REGISTERS, Permission.OWN_CLASSES)
def page(kind: str) -> ResponseReturnValue:
    _require(kind)
    kept = {name: values for name, values in filters.all_given().items() if name in KINDS[kind].filters and values}
    if (form := request.args.get("export")) in downloads.TYPES:  # a button of the form, so it has what is typed
        return redirect(url_for(".export", kind=kind, form=form, **kept))  # type: ignore[arg-type]
    shown: dict[str, Any] = {}
    try:
        query = query_for(kind)
        if kind not in NEEDED or NEEDED[kind] in kept:
            report = KINDS[kind].make(store(), service().settings, query)
            rows, after = one_page(report, PAGE)
            person = query.person and people.with_uid(store(), query.person)
            shown = {"report": report, "rows": rows, "after": after, "person": person}
            shown["chart"] = Chart.of_report(report.bars())
    except RecordError as error:
        shown["fault"] = f"{error}."
    return render_template("report.html", kind=kind, kinds=KINDS, kept=kept, defaults=Query(), **shown)


@routes.get("/reports/<kind>.<form>")
@routes.get("/api/v1/reports/<kind>.<form>")
@needs(Permission.EXPORT)
def export(kind: str, form: str) -> Response:
    query, settings = query_for(kind), service().settings

    def make(own: Store) -> tuple[Sequence[str], Iterable[Row]]:
        report = KINDS[kind].make(own, settings, query)
        return report.columns, report_files.rows_of(report)

    return downloads.table(f"report-{kind}", form, make)
