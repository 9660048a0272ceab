"""`enroll`."""

import sys
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import emit, remark, say, with_progress
from fanlight.cli.wordings import answers_in, ask
from fanlight.core.errors import FanlightError

if TYPE_CHECKING:
    from fanlight.gallery.enrolment import Outcome
    from fanlight.gallery.roster_diff import RosterDiff
    from fanlight.store.database import Store

NO_BREAK = "\N{NO-BREAK SPACE}"  # no tidied id holds one


@click.command()
@click.argument("paths", nargs=-1, type=ANY_PATH, metavar="PATH...")
@click.option("--consent", help="How these people agreed, such as the name and date of a form.")
@click.option("--roster", "roster_file", type=ANY_PATH, metavar="FILE", help="CSV or xlsx: id, name, consent, expires.")
@click.option(
    "--means",
    multiple=True,
    metavar="TEXT=MEANING",
    help="What a roster's wording means (yes, no or pending), or its heading (consent, refusal or ignore).",
)
@click.option("--group", "groups", multiple=True, help="For a hub: a group that these people join. [default: everyone]")
@click.option("--dry-run", is_flag=True, help="Say what the roster would change, and change nothing.")
@click.option("--retire", is_flag=True, help="A dry run that lists who is enrolled but not in the roster.")
@click.option("--yes", is_flag=True, help="With --retire: go ahead, and stop matching those people.")
@json_option
@with_site
def enroll(
    site: Site,
    paths: tuple[Path, ...],
    consent: str | None,
    roster_file: Path | None,
    means: tuple[str, ...],
    groups: tuple[str, ...],
    dry_run: bool,
    retire: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add photos to the gallery, from files, folders or zips.

    A file's name is the person's id; in a folder of folders, the inner folder's name is.
    """
    from fanlight.gallery import folders
    from fanlight.gallery.importing import Import, Intake
    from fanlight.gallery.roster import read_roster
    from fanlight.store.groups import checked
    from fanlight.sync import link

    for option, given in (("--retire", retire), ("--means", means), ("--dry-run", dry_run)):
        if given and not roster_file:
            raise click.UsageError(f"{option} needs a --roster.")
    if not roster_file and (not paths or consent is None):
        raise click.UsageError("Give photos and --consent, or a --roster.")
    statement, answers, dry_run = _statement(consent), answers_in(means), dry_run or (retire and not yes)
    roster = read_roster(roster_file) if roster_file else None
    intake = Intake(folders.entries(paths, roster.rows if roster else ()), roster, statement, checked(groups), retire)
    with site.open() as store:
        ask(job := Import(store, intake, answers), as_json)
        diff = job.preview() if dry_run else job.apply(None if link.has_hub(site.folder) else _set_classes)
        _list("Columns of the roster that were not used", job.unused_columns, count=False)
        _list("Groups that no door takes", job.groups_without_door, count=False)
        _report_changes(diff, retire, dry_run, as_json)
        if dry_run:
            again = (
                f"and retire {len(diff.left)}, repeat with --yes" if retire and not yes else "it, leave out --dry-run"
            )
            remark(f"Dry run: nothing was changed. To import {again}.")
            return
        refused = _report_photos(with_progress(job.enrol(site.settings), len(intake.entries), "Enrolling"), as_json)
        _list("In the roster without a usable photo", job.without_photo() if roster else [])
    if intake.entries and link.has_hub(site.folder):
        remark("This door has a hub. What is enrolled here stays here; for every door, enrol at the hub.")
    if refused:
        sys.exit(SOME_REFUSED)


def _set_classes(store: "Store", names: Mapping[str, Collection[str]]) -> None:
    from fanlight.attendance.membership import set_classes

    remark(set_classes(store, names).sentences()[0])


def _statement(text: str | None) -> str | None:
    from fanlight.gallery.consent import checked_words

    try:
        return None if text is None else checked_words(text)
    except FanlightError as error:
        raise click.UsageError(f"--consent: {error}.") from error


def _list(what: str, items: Sequence[str], count: bool = True) -> None:
    """Print ids on lines of a length that can be read, however many there are."""
    text = f"{what}{f' ({len(items)})' if count else ''}: {', '.join(item.replace(' ', NO_BREAK) for item in items)}"
    for line in textwrap.wrap(text, 120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False):
        if items:
            remark(line.replace(NO_BREAK, " "))


def _report_changes(diff: "RosterDiff", retire: bool, dry_run: bool, as_json: bool) -> None:
    from fanlight.gallery.roster_diff import CHANGES

    for person in diff.left if retire else []:
        if as_json:
            emit({"retired": person, "dry_run": dry_run})
        else:
            say(f"{'Would retire' if dry_run else 'Retired'} {person}")
    _list("Taken for ids on record, which can only lose consent by them", [*map(" for ".join, diff.misspelt.items())])
    for change, title in CHANGES.items():
        _list(title, ids := [update.person.id for update in diff.updates if update.change == change])
        for person in ids if as_json else []:
            emit({"consent": change, "id": person, "dry_run": dry_run})
    _list("Withdrawn or erased, which only `fanlight people consent` can undo", diff.still_ended)
    _list("Still expired, since the roster has no expires column", diff.still_expired, count=False)
    if diff.updates and not dry_run:
        remark(f"Records updated from the roster: {len(diff.updates)}")
    if diff.left and not retire:
        remark(f"Enrolled but not in this roster, and left as they are: {len(diff.left)}. See --retire.")


def _report_photos(outcomes: Iterable["Outcome"], as_json: bool) -> int:
    tally, gained = Counter[str](), []
    for outcome in outcomes:
        tally["refused" if outcome.error else "added" if outcome.added else "held"] += 1
        gained += [outcome.person] if outcome.person and outcome.gained_consent else []
        if as_json:
            emit(outcome.as_json())
        elif outcome.error:
            remark(f"Refused {outcome.file}: {outcome.error}")
        elif outcome.warnings:
            remark(f"Check {outcome.file}: {'; '.join(outcome.warnings)}")
    _list("Gaining consent, with their photos", gained)
    if not as_json:
        say(f"Photos added: {tally['added']}. Already in the gallery: {tally['held']}. Refused: {tally['refused']}.")
    return tally["refused"]
