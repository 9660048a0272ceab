"""`hub doors`: the doors that a hub lets in."""

from dataclasses import asdict

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, remark, show_table


@click.group()
def doors() -> None:
    """Add, list and revoke the hub's doors."""


@doors.command()
@click.argument("name")
@click.option("--url", help="The hub's address as the door reaches it. [default: where the hub last served]")
@click.option("--group", "groups", multiple=True, help="A group whose people the door takes. [default: everyone]")
@json_option
@with_site
def add(site: Site, name: str, url: str | None, groups: tuple[str, ...], as_json: bool) -> None:
    """Print a door's invitation. For a door that is known, this ends its old token."""
    from fanlight.hub.invitations import invite

    with site.open() as store:
        link = invite(store, name, groups, url, site.settings.page)
    remark(f"Keep this secret, and give it to `fanlight hub join` at the door. It will call {link.url}.")
    done({"door": link.door, "invitation": link.as_invitation()}, link.as_invitation(), as_json)


@doors.command("list")
@json_option
@with_site
def list_doors(site: Site, as_json: bool) -> None:
    """List the doors, and how each was when it last called."""
    from fanlight.hub import fleet

    with site.open() as store:
        found = fleet.listing(store, site.settings)
    show_table(map(asdict, found), as_json, "No doors yet. See `fanlight hub doors add --help`.")


@doors.command("groups")
@click.argument("name")
@click.argument("groups", nargs=-1, metavar="[GROUP]...")
@json_option
@with_site
def set_groups(site: Site, name: str, groups: tuple[str, ...], as_json: bool) -> None:
    """Say which groups a door takes. With none, it takes `everyone`."""
    from fanlight.store import doors

    with site.open() as store:
        door = doors.set_groups(store, name, groups)
    done({"door": door.name, "groups": door.groups}, f"{door.name} now takes: {', '.join(door.groups)}.", as_json)


@doors.command()
@click.argument("name")
@json_option
@with_site
def revoke(site: Site, name: str, as_json: bool) -> None:
    """End a door's token and its bundles. Its hits stay."""
    from fanlight.store import doors

    with site.open() as store:
        doors.revoke(store, name)
    done({"revoked": name}, f"Revoked {name}.", as_json)
