"""`enroll`."""

import sys
from collections import Counter
from pathlib import Path

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import emit, remark, say, with_progress


@click.command()
@click.argument("paths", nargs=-1, required=True, type=ANY_PATH, metavar="PATH...")
@click.option("--consent", required=True, help="How these people agreed, such as the name and date of a form.")
@json_option
@with_site
def enroll(site: Site, paths: tuple[Path, ...], consent: str, as_json: bool) -> None:
    """Add photos to the gallery.

    A file's name is the person's id; in a folder of folders, the inner folder's name is.
    """
    from fanlight.gallery import folders
    from fanlight.gallery.enrolment import Enroller
    from fanlight.gallery.people import Person, tidy

    if not (consent := tidy(consent)):
        raise click.BadParameter("it must say how these people agreed", param_hint="--consent")
    entries, tally = folders.entries(paths), Counter[str]()
    with site.open() as store:
        outcomes = Enroller(store, site.settings).enrol(entries, lambda entry: Person(entry.person(), consent))
        for outcome in with_progress(outcomes, len(entries), "Enrolling"):
            tally["refused" if outcome.error else "added" if outcome.added else "held"] += 1
            if as_json:
                result = {"error": outcome.error} if outcome.error else {"person": outcome.person}
                emit(
                    {"file": str(outcome.file)} | result | ({"warnings": outcome.warnings} if outcome.warnings else {})
                )
            elif outcome.error:
                remark(f"Refused {outcome.file}: {outcome.error}")
            elif outcome.warnings:
                remark(f"Check {outcome.file}: {'; '.join(outcome.warnings)}")
    if not as_json:
        say(f"Photos added: {tally['added']}. Already in the gallery: {tally['held']}. Refused: {tally['refused']}.")
    if tally["refused"]:
        sys.exit(SOME_REFUSED)
