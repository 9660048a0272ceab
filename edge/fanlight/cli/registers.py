"""`register`, `mark`, `onsite` and `report`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fanlight.cli.options import ANY_PATH, Site, json_option, span_options, with_site
from fanlight.cli.output import remark, show_table
from fanlight.core.labels import MARKS, REPORTS

if TYPE_CHECKING:
    from fanlight.attendance.registers import Register
    from fanlight.store.database import Store
    from fanlight.store.lessons import Lesson

class_argument = click.argument("name", metavar="CLASS")
at_option = click.option("--at", metavar="TIME", help="Within the lesson: 2027-01-31T09:00, or 09:00. [default: now]")
out_option = click.option("--out", type=ANY_PATH, metavar="FILE", help="Save it as a new .csv or .xlsx file.")


@contextmanager
def open_registers(site: Site) -> Iterator["Store"]:
    """The store, with the camera's marks up to date before the command and after it."""
    from fanlight.attendance.upkeep import bring_up_to_date
    from fanlight.sync import link

    link.require_own_registers(site.folder)
    with site.open() as store:
        bring_up_to_date(store, site.settings)
        yield store
        bring_up_to_date(store, site.settings)


def _lesson(site: Site, store: "Store", name: str, at: str | None) -> "Lesson":
    from fanlight.attendance import registers
    from fanlight.store import classes

    return registers.lesson_at(store, site.settings, classes.require(store, name), at)


def _show(register: "Register", as_json: bool) -> None:
    lesson, counts = register.lesson, ", ".join(f"{count} {mark}" for mark, count in register.counts.items())
    remark(f"{lesson.class_name}, {lesson.start:%a %Y-%m-%d %H:%M}-{lesson.end:%H:%M}: {counts or 'no members'}.")
    show_table((line.as_json() for line in register.lines), as_json, "Add some with `fanlight classes add`.")


def _save(store: "Store", out: Path, what: str, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    from fanlight.attendance import report_files
    from fanlight.core.files import new_file
    from fanlight.store import audit

    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise click.UsageError("--out must end in .csv or .xlsx.")
    with new_file(out) as file:
        audit.note(store, f"{what} exported")
        if out.suffix.lower() == ".csv":
            file.writelines(report_files.as_csv(columns, rows))
        else:
            report_files.write_xlsx(file, columns, rows)
    remark(f"Saved {out}.")


@click.command()
@class_argument
@at_option
@out_option
@json_option
@with_site
def register(site: Site, name: str, at: str | None, out: Path | None, as_json: bool) -> None:
    """Show who came to one lesson of a class."""
    from fanlight.attendance import registers, reports

    with open_registers(site) as store:
        found = registers.of_lesson(store, site.settings, _lesson(site, store, name, at))
        if out:
            _save(store, out, "register", reports.MARK_COLUMNS, reports.of_register(found))
        else:
            _show(found, as_json)


@click.command()
@class_argument
@click.argument("what", type=click.Choice([*MARKS, "unmarked"]))
@click.argument("ids", metavar="[ID]...", nargs=-1)
@at_option
@click.option("--rest", is_flag=True, help="With absent: all who are unmarked, if the camera could have marked them.")
@json_option
@with_site
def mark(site: Site, name: str, what: Any, ids: tuple[str, ...], at: str | None, rest: bool, as_json: bool) -> None:
    """Mark people by hand. That wins over the camera's mark; `unmarked` takes it back."""
    from fanlight.attendance import marking, registers
    from fanlight.store import people

    if bool(ids) == rest or (rest and what != "absent"):
        raise click.UsageError("Give the ids to mark, or `absent --rest`.")
    with open_registers(site) as store:
        lesson = _lesson(site, store, name, at)
        if rest:
            registers.mark_the_rest_absent(store, site.settings, lesson)
        else:
            uids = [people.require(store, person).uid for person in ids]
            marking.mark_by_hand(store, site.settings, lesson, uids, None if what == "unmarked" else what)
        _show(registers.of_lesson(store, site.settings, lesson), as_json)


@click.command()
@json_option
@with_site
def onsite(site: Site, as_json: bool) -> None:
    """List who was last seen going in today, by place."""
    from fanlight.attendance import onsite

    with site.open() as store:
        found = onsite.now(store, site.settings)
    show_table((each.as_json() for each in found.people), as_json, "Nobody was last seen going in today.")
    for each in found.vouched_for:
        remark(f"Seen by no door, but marked in by staff: {each.name} ({each.person}), {each.place or 'no place'}.")
    by_place = ", ".join(f"{place}: {count:,}" for place, count in found.strangers.items())
    remark(f"Strangers who came in: {sum(found.strangers.values()):,}{f' ({by_place})' if by_place else ''}.")
    for fault in found.out_of_touch:
        remark(f"Out of touch: {fault.door or 'this door'}, at {fault.place}: {fault.why}.")
    remark(onsite.CAUTION)


@click.command()
@click.argument("kind", type=click.Choice(REPORTS))
@click.option("--class", multiple=True, metavar="CLASS", help="Only this class. Repeat it for several.")
@click.option("--person", multiple=True, metavar="ID", help="Only this person.")
@span_options
@click.option("--percent", multiple=True, metavar="N", help="For below. [default: 90]")
@click.option("--days", multiple=True, metavar="N", help="For unseen. [default: 3]")
@out_option
@json_option
@with_site
def report(site: Site, kind: str, out: Path | None, as_json: bool, **filters: tuple[str, ...]) -> None:
    """Report on attendance, by default for this term.

    \b
    below       those below a percentage
    unseen      those not seen for some days
    unfinished  lessons at which someone is still unmarked
    class       a class's week
    student     a student's totals, by class
    marks       every mark
    """
    from fanlight.attendance import report_files, reports
    from fanlight.store import people

    with open_registers(site) as store:
        query = report_files.read_query(store, kind, filters, partial(people.require, store))
        made = reports.KINDS[kind].make(store, site.settings, query)
        rows = report_files.rows_of(made)
        remark(f"{reports.KINDS[kind].title}, since {made.covers.since:%Y-%m-%d %H:%M}. {made.headline}".strip())
        for note in made.notes:
            remark(note)
        if out:
            _save(store, out, f"report {kind}", made.columns, rows)
        else:
            show_table(
                map(report_files.as_json if as_json else report_files.as_text, rows), as_json, "Nothing to list."
            )
