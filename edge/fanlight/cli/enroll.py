"""`enroll`."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import emit, remark, say, with_progress

if TYPE_CHECKING:
    from fanlight.gallery.enrolment import Outcome
    from fanlight.gallery.roster_diff import RosterDiff


@click.command()
@click.argument("paths", nargs=-1, type=ANY_PATH, metavar="PATH...")
@click.option("--consent", help="How these people agreed, such as the name and date of a form.")
@click.option("--roster", "roster_file", type=ANY_PATH, metavar="FILE", help="CSV or xlsx: id, name, consent, expires.")
@click.option("--group", "groups", multiple=True, help="For a hub: a group that these people join. [default: everyone]")
@click.option("--retire", is_flag=True, help="A dry run that lists who is enrolled but not in the roster.")
@click.option("--yes", is_flag=True, help="With --retire: go ahead, and stop matching those people.")
@json_option
@with_site
def enroll(
    site: Site,
    paths: tuple[Path, ...],
    consent: str | None,
    roster_file: Path | None,
    groups: tuple[str, ...],
    retire: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add photos to the gallery.

    A file's name is the person's id; in a folder of folders, the inner folder's name is.
    """
    from fanlight.core.text import fault_in, tidy
    from fanlight.gallery import folders, roster_diff
    from fanlight.gallery.consent import NewPerson, checked_words
    from fanlight.gallery.enrolment import Enroller
    from fanlight.gallery.roster import read_roster
    from fanlight.store import people
    from fanlight.store.groups import checked
    from fanlight.sync import link

    if consent is not None and (fault := fault_in(consent := tidy(consent))):
        raise click.UsageError(f"The --consent text {fault}.")
    consent = consent and checked_words(consent)
    if not roster_file and (retire or not paths or consent is None):
        raise click.UsageError("--retire needs a --roster." if retire else "Give photos and --consent, or a --roster.")
    roster = read_roster(roster_file, consent) if roster_file else None
    entries, groups = folders.entries(paths), checked(groups)
    with site.open() as store:
        if roster:
            if roster.unused_columns:
                remark(f"Columns of the roster that were not used: {', '.join(roster.unused_columns)}")
            changes, dry_run = roster_diff.compare(store, roster), retire and not yes
            if not dry_run:
                roster_diff.apply(store, changes, retire)
                roster_diff.add_to_groups(store, roster, groups)
            _report_changes(changes, retire, dry_run, as_json)
            if dry_run:
                return
        identify = roster.identify if roster else lambda entry: NewPerson(entry.person(), consent or "")
        outcomes = Enroller(store, site.settings).enrol(entries, lambda entry: replace(identify(entry), groups=groups))
        refused = _report_photos(with_progress(outcomes, len(entries), "Enrolling"), as_json)
        if roster and (missing := sorted(roster.people.keys() - set(people.ids(store)))):
            remark(f"In the roster without a usable photo ({len(missing)}): {', '.join(missing)}")
    if entries and link.has_hub(site.folder):
        remark("This door has a hub. What is enrolled here stays here; for every door, enrol at the hub.")
    if refused:
        sys.exit(SOME_REFUSED)


def _report_changes(changes: "RosterDiff", retire: bool, dry_run: bool, as_json: bool) -> None:
    for person in changes.left if retire else []:
        if as_json:
            emit({"retired": person, "dry_run": dry_run})
        else:
            say(f"{'Would retire' if dry_run else 'Retired'} {person}")
    if changes.withdrawn:
        remark(f"No longer consenting, so not to be matched: {', '.join(changes.withdrawn)}")
    if changes.lapsed:
        remark(f"Still expired, since the roster has no expires column: {', '.join(changes.lapsed)}")
    if dry_run:
        remark(f"Dry run: nothing was changed. To import and retire {len(changes.left)}, repeat with --yes.")
    elif changes.updates:
        remark(f"Records updated from the roster: {len(changes.updates)}")
    if changes.left and not retire:
        remark(f"Enrolled but not in this roster, and still matched: {len(changes.left)}. See --retire.")


def _report_photos(outcomes: Iterable["Outcome"], as_json: bool) -> int:
    tally = Counter[str]()
    for outcome in outcomes:
        tally["refused" if outcome.error else "added" if outcome.added else "held"] += 1
        if as_json:
            result = {"error": outcome.error} if outcome.error else {"person": outcome.person}
            emit({"file": str(outcome.file)} | result | ({"warnings": outcome.warnings} if outcome.warnings else {}))
        elif outcome.error:
            remark(f"Refused {outcome.file}: {outcome.error}")
        elif outcome.warnings:
            remark(f"Check {outcome.file}: {'; '.join(outcome.warnings)}")
    if not as_json:
        say(f"Photos added: {tally['added']}. Already in the gallery: {tally['held']}. Refused: {tally['refused']}.")
    return tally["refused"]
