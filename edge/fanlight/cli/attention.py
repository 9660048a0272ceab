"""`people attention`, `people merge` and `people apart`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, emit, remark, say

if TYPE_CHECKING:
    from fanlight.gallery.attention import Findings


@click.command()
@click.option("--days", type=click.IntRange(1, 100_000), help="List who has not been seen for so long. [default: 14]")
@json_option
@with_site
def attention(site: Site, days: int | None, as_json: bool) -> None:
    """List look-alikes, poor photos and people who are not seen."""
    from fanlight.gallery.attention import findings

    with site.open() as store:
        found = findings(store, site.settings, days)
    for line, sentence in (lines := list(_lines(found))):
        if as_json:
            emit(line)
        else:
            say(sentence)
    if found.pairs:
        remark("Settle a pair with `fanlight people merge KEEP OTHER` or `fanlight people apart ID OTHER`.")
    if not lines:
        remark("Nothing needs attention.")


def _lines(found: "Findings") -> Iterator[tuple[dict[str, Any], str]]:
    from fanlight.core.clock import iso_time

    for pair in found.pairs:
        line = {"kind": "alike", "person": pair.person, "other": pair.other, "score": round(pair.score, 4)}
        yield line, f"Taken for each other: {pair.person} and {pair.other} (score {pair.score:.2f})"
    for photo in found.poor_photos:
        line = {"kind": "poor_photo", "person": photo.person, "photo": photo.photo, "faults": photo.faults}
        yield line, f"Poor photo: {photo.person}, photo {photo.photo}: the face is {' and '.join(photo.faults)}"
    for unseen in found.unseen:
        last = None if unseen.last_seen is None else iso_time(unseen.last_seen)
        line = {"kind": "not_seen", "person": unseen.person, "last_seen": last}
        yield line, f"Not seen for {found.days} days: {unseen.person} ({f'last on {last[:10]}' if last else 'no hit'})"


@click.command()
@click.argument("keep")
@click.argument("other")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@with_site
def merge(site: Site, keep: str, other: str, yes: bool, as_json: bool) -> None:
    """Make one person of two ids: KEEP gets the photos and hits of OTHER."""
    from fanlight.gallery import merging
    from fanlight.store import people

    with site.open() as store:
        keep, other = (people.require_own(store, person).id for person in (keep, other))
        if not yes:
            click.confirm(f"Merge {other} into {keep} for good? (--yes skips this question)", abort=True, err=True)
        merger = merging.merge(store, keep, other)
    done({"merged": other, "into": keep, "consent_state": merger.kept.consent_state}, merger.sentence, as_json)


@click.command()
@click.argument("person", metavar="ID")
@click.argument("other")
@json_option
@with_site
def apart(site: Site, person: str, other: str, as_json: bool) -> None:
    """Mark two look-alikes, such as twins, as two people."""
    from fanlight.gallery import merging

    with site.open() as store:
        merging.tell_apart(store, person, other)
    done({"apart": [person, other]}, f"{person} and {other} are marked as two people.", as_json)
