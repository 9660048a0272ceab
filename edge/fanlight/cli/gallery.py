"""`gallery`: sync by USB stick."""

import sys
from pathlib import Path

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import done, remark


@click.group(short_help="Sync a door and its hub by USB stick.")
def gallery() -> None:
    """Carry the gallery to a door, and its hits back, on a USB stick."""


@gallery.command()
@click.argument("file", type=ANY_PATH)
@click.option("--door", help="At the hub: the door that the gallery is for.")
@json_option
@with_site
def export(site: Site, file: Path, door: str | None, as_json: bool) -> None:
    """At the hub, save a door's gallery. At a door, save its hits."""
    from fanlight.core.machine import clock_check, disk_check
    from fanlight.gallery.matchers import MATCHERS
    from fanlight.hub.stick import export_gallery
    from fanlight.sync import link, stick

    if bool(door) == bool(link.read(site.folder)):
        raise click.UsageError("At the hub, give --door. At a door that has joined one, do not.")
    with site.open() as store:
        if door:
            is_in_use = export_gallery(store, door, file, MATCHERS[site.settings.matcher]().version, site.settings)
            what = f"the gallery for {door}" if is_in_use else f"word for {door} that it is revoked, and must erase,"
            done({"file": str(file), "door": door, "revoked": not is_in_use}, f"Saved {what} in {file}.", as_json)
        else:
            count = stick.export_hits(store, file, [disk_check(site.folder), clock_check(store.clock)])
            done({"file": str(file), "hits": count}, f"Saved {count} hits in {file}.", as_json)


@gallery.command("import")
@click.argument("file", type=ANY_PATH)
@json_option
@with_site
def import_bundle(site: Site, file: Path, as_json: bool) -> None:
    """At a door, take the gallery. At the hub, take a door's hits."""
    from fanlight.gallery.matchers import MATCHERS
    from fanlight.hub.stick import import_hits
    from fanlight.store import people, upkeep
    from fanlight.sync import joining, link, stick

    with site.open() as store:
        if link.read(site.folder):
            stick.import_gallery(store, file, MATCHERS[site.settings.matcher](), site.settings.listeners)
            count, refusals = len(people.uids_from_hub(store)), list[str]()
            revoked = "The hub has revoked this door. " * joining.status(store).revoked
            done({"people": count}, f"{revoked}This door now has {count} of the hub's people.", as_json)
        else:
            door, taken, refusals = import_hits(store, file, site.settings)
            done({"door": door, "hits": taken, "refused": len(refusals)}, f"Took {taken} hits from {door}.", as_json)
        upkeep.scrub_if_due(store)
    if refusals:
        remark(f"Refused {len(refusals)}: {'; '.join(sorted(set(refusals)))}")
        sys.exit(SOME_REFUSED)
