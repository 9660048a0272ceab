"""`timetable`: when and where each class meets."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, span_options, with_site
from fanlight.cli.output import done, remark, show_table
from fanlight.cli.registers import open_registers

if TYPE_CHECKING:
    from fanlight.attendance.scheduling import TimetableChanges
    from fanlight.store.database import Store
    from fanlight.store.lessons import Filter

DAY, CLOCK = click.DateTime(["%Y-%m-%d"]), click.DateTime(["%H:%M"])
Moment = datetime.datetime
classes_argument = click.argument("names", metavar="[CLASS]...", nargs=-1)


@click.group()
def timetable() -> None:
    """Import, list or cancel lessons."""


def term_options(required: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    first = click.option("--term-start", type=DAY, required=required, metavar="DAY", help="The term's first day.")
    last = click.option("--term-end", type=DAY, required=required, metavar="DAY", help="Its last day.")
    return lambda command: first(last(command))


def _tell(changes: "TimetableChanges", as_json: bool) -> None:
    show_table(({"class": each.of.name, **each.counts()} for each in changes.classes), as_json, "No class is known.")
    for sentence in changes.sentences():
        remark(sentence)


@timetable.command("import")
@click.argument("file", type=ANY_PATH)
@term_options(required=False)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--rewrite-past", is_flag=True, help="Also move earlier days' lessons that have marks.")
@json_option
@with_site
def import_file(
    site: Site,
    file: Path,
    term_start: Moment | None,
    term_end: Moment | None,
    dry_run: bool,
    rewrite_past: bool,
    as_json: bool,
) -> None:
    """Take the lessons from a spreadsheet or an iCalendar file. It can be run again, and loses no marks."""
    from fanlight.attendance import scheduling
    from fanlight.attendance.timetable import Term
    from fanlight.attendance.timetable_files import read_timetable

    with open_registers(site) as store:
        term = Term(term_start and term_start.date(), term_end and term_end.date())
        given = read_timetable(file, str(file), term, datetime.date.today())
        changes = (scheduling.compare if dry_run else scheduling.import_timetable)(
            store, site.settings, given, rewrite_past
        )
    _tell(changes, as_json)
    if dry_run:
        remark("This was a dry run: nothing has changed.")
    if changes.unknown_classes:
        remark("A class comes from the roster's Classes column, or from `fanlight classes import`.")
        raise SystemExit(SOME_REFUSED)


@timetable.command()
@classes_argument
@term_options(required=True)
@click.option("--start", type=CLOCK, default="09:00", show_default=True, metavar="HH:MM", help="When people are due.")
@click.option("--end", type=CLOCK, default="16:00", show_default=True, metavar="HH:MM", help="When the day ends.")
@click.option("--weekdays", default="Mon-Fri", show_default=True, help="The days with a register.")
@json_option
@with_site
def daily(
    site: Site,
    names: tuple[str, ...],
    term_start: Moment,
    term_end: Moment,
    start: Moment,
    end: Moment,
    weekdays: str,
    as_json: bool,
) -> None:
    """Keep one register a day, for which any door counts: of these classes, or else of everyone."""
    from fanlight.attendance import cells, scheduling
    from fanlight.attendance.timetable import Term

    if not (days := cells.read_weekdays(weekdays)):
        raise click.UsageError("Give --weekdays as names, such as Mon-Fri or Mon,Wed.")
    hours, term = (start.time(), end.time()), Term(term_start.date(), term_end.date())
    with open_registers(site) as store:
        _tell(scheduling.keep_daily_register(store, site.settings, names, hours, days, term), as_json)


def _wanted(store: "Store", names: tuple[str, ...], since: tuple[str, ...], until: tuple[str, ...]) -> "Filter":
    """The filter for the lessons asked for: from today on, unless `since` is given."""
    from functools import partial

    from fanlight.attendance.report_files import read_query
    from fanlight.store import classes, lessons, people

    given = {"class": names, "since": since or [str(datetime.date.today())], "until": until}
    query = read_query(store, "marks", given, partial(people.require, store))
    return lessons.Filter(query.since or classes.ALWAYS, query.before or classes.NEVER, query.classes)


@timetable.command("list")
@classes_argument
@span_options
@json_option
@with_site
def list_lessons(site: Site, names: tuple[str, ...], as_json: bool, **span: tuple[str, ...]) -> None:
    """List lessons, from today on."""
    from fanlight.attendance.registers import lesson_as_json
    from fanlight.store import lessons

    with open_registers(site) as store:
        show_table(map(lesson_as_json, lessons.find(store, _wanted(store, names, **span))), as_json, "No lessons.")


@timetable.command()
@classes_argument
@span_options
@click.option("--marked-too", is_flag=True, help="Also delete lessons that staff have marked.")
@json_option
@with_site
def cancel(site: Site, names: tuple[str, ...], marked_too: bool, as_json: bool, **span: tuple[str, ...]) -> None:
    """Delete the lessons of these classes, or of all, between two days or times."""
    from fanlight.attendance import scheduling

    if not all(span.values()):
        raise click.UsageError("Give both --since and --until.")
    with open_registers(site) as store:
        gone, kept = scheduling.cancel(store, _wanted(store, names, **span), marked_too)
    words = f"Lessons cancelled: {gone:,}." + (f" Kept, because staff have marked them: {kept:,}." if kept else "")
    done({"cancelled": gone, "kept": kept}, words, as_json)
