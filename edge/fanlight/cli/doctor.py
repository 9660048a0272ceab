"""`doctor`."""

import sys
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done

if TYPE_CHECKING:
    from fanlight.core.checks import Check


@click.command(short_help="Check what a door needs, and time this machine.")
@json_option
@with_site
def doctor(site: Site, as_json: bool) -> None:
    """Check what a door needs, say how to mend what is wrong, and time this machine."""
    from fanlight.agent.doctor import examine

    is_well = True
    for check in examine(site.folder, site.settings, _trial):
        done(check._asdict(), f"{'ok   ' if check.ok else 'FAULT'}  {check.name}: {check.text}", as_json)
        is_well &= check.ok
    sys.exit(0 if is_well else 1)


def _trial() -> "Check":
    from fanlight.demo.trial import trial

    return trial()
