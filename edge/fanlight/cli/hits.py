"""`hits`: who came through, and when."""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fanlight.cli.options import ANY_PATH, Site, json_option, span_options, with_site
from fanlight.cli.output import remark, show_table
from fanlight.core.errors import RecordError

if TYPE_CHECKING:
    from fanlight.store.database import Store


@click.group()
def hits() -> None:
    """List, export or correct who came through."""


def filters(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--held", is_flag=True, help="The suspected photos that wait for review, and not the hits."),
        click.option("--by-day", is_flag=True, help="One row for each day and person: first and last seen."),
        span_options,
        click.option("--group", "groups", multiple=True, help="Only people in this group. Repeat it for several."),
        click.option("--door", "doors", multiple=True, help="At a hub: only this door. Repeat it for several."),
        click.option("--person", "ids", multiple=True, metavar="ID", help="Only this person. Repeat it for several."),
    ):
        command = option(command)
    return command


def _rows(store: "Store", by_day: bool, held: bool, **given: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    from fanlight.core.clock import read_span
    from fanlight.store import hit_search, people

    if given["since"][1:] or given["until"][1:]:
        raise click.UsageError("Give --since and --until only once each.")
    try:
        since, before = read_span("".join(given["since"]), "".join(given["until"]))
    except RecordError as error:
        raise click.UsageError(f"{error}.") from error
    ids = [people.require(store, person).id for person in given["ids"]]
    wanted = hit_search.HitFilter.of(store, ids, given["doors"], given["groups"], since=since, before=before, held=held)
    return (row.as_json() for row in (hit_search.by_day if by_day else hit_search.find)(store, wanted))


@hits.command("list")
@filters
@click.option("--limit", type=click.IntRange(1, 2**62), help="At most this many rows.")
@json_option
@with_site
def list_hits(site: Site, limit: int | None, as_json: bool, **wanted: Any) -> None:
    """List hits, newest first."""
    with site.open() as store:
        show_table(islice(_rows(store, **wanted), limit), as_json, "No hits.")


@hits.command()
@filters
@click.option("--out", type=ANY_PATH, metavar="FILE", help="The CSV file to make. [default: standard output]")
@with_site
def export(site: Site, out: Path | None, **wanted: Any) -> None:
    """Save hits as CSV."""
    from fanlight.core.files import csv_parts, new_file
    from fanlight.store import audit
    from fanlight.store.hit_search import DaySummary, ListedHit

    with site.open() as store, new_file(out) if out else nullcontext(sys.stdout.buffer) as file:
        rows = _rows(store, **wanted)
        audit.note(store, "hits exported")
        header = list(DaySummary.COLUMNS if wanted["by_day"] else ListedHit.COLUMNS)
        file.writelines(csv_parts(header, (row.values() for row in rows), for_excel=bool(out)))
    if out:
        remark(f"Saved {out}.")


@hits.command()
@click.argument("ids", nargs=-1, required=True)
@with_site
def confirm(site: Site, ids: tuple[str, ...]) -> None:
    """Say that hits were of the right people. A held one becomes an ordinary hit."""
    from fanlight.gallery import corrections

    with site.open() as store, store.writing():
        for hit in dict.fromkeys(ids):
            corrections.confirm(store, hit, site.settings.listeners)
    remark("Confirmed.")


@hits.command()
@click.argument("ids", nargs=-1, required=True)
@with_site
def reject(site: Site, ids: tuple[str, ...]) -> None:
    """Delete hits that were of someone else, or of a photo."""
    from fanlight.gallery import corrections

    with site.open() as store, store.writing():
        for hit in dict.fromkeys(ids):
            corrections.reject(store, hit, site.settings.listeners)
    remark("Withdrawn.")


@hits.command()
@click.argument("hit", metavar="ID")
@click.option("--out", type=ANY_PATH, metavar="FILE", required=True, help="The JPEG file to make.")
@with_site
def picture(site: Site, hit: str, out: Path) -> None:
    """Save a hit's picture, to review it."""
    from fanlight.core.errors import RecordError
    from fanlight.core.files import new_file
    from fanlight.store.hits import thumbnail

    with site.open() as store:
        if not (jpeg := thumbnail(store, hit)):
            raise RecordError("No picture is kept for a hit with that id")
    with new_file(out) as file:
        file.write(jpeg)
    remark(f"Saved {out}.")
