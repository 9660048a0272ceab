"""`hub doors`: the doors that a hub lets in."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, remark, show_table

if TYPE_CHECKING:
    from fanlight.store.database import Store

ERASES = "It erases the hub's people when it next calls, or takes a stick made with `fanlight gallery export --door`."
COLUMNS = (
    "door",
    "state",
    "groups",
    "last_contact",
    "version",
    "waiting",
    "people",
    "up_to_date",
    "settings",
    "faults",
)


@click.group()
def doors() -> None:
    """Add, list, change and revoke the hub's doors."""


def _warn_of_empty(store: "Store", names: tuple[str, ...]) -> None:
    """Warn of groups that have no member. That is usual in a rollout, but it may also be a slip."""
    from fanlight.store import groups

    for group in groups.listing(store) if names else []:
        if not group.people and group.name in groups.checked(names):
            remark(f"Nobody is in the group {group.name!r} yet. Check its spelling.")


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
        _warn_of_empty(store, groups)
    remark(f"Keep this secret, and give it to `fanlight hub join` at one door. It will call {link.url}.")
    done({"door": link.door, "invitation": link.as_invitation()}, link.as_invitation(), as_json)


@doors.command("list")
@click.option("--all", "removed_too", is_flag=True, help="Also those that were removed.")
@json_option
@with_site
def list_doors(site: Site, removed_too: bool, as_json: bool) -> None:
    """List the doors, and how each was when it last called."""
    from fanlight.hub import door_status

    with site.open() as store:
        found = door_status.listing(store, site.settings, removed_too)
    rows = [asdict(door) if as_json else {column: getattr(door, column) for column in COLUMNS} for door in found]
    show_table(rows, as_json, "No doors yet. See `fanlight hub doors add --help`.")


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
        _warn_of_empty(store, groups)
    done({"door": door.name, "groups": door.groups}, f"{door.name} now takes: {', '.join(door.groups)}.", as_json)


@doors.command()
@click.argument("name")
@json_option
@with_site
def revoke(site: Site, name: str, as_json: bool) -> None:
    """End a door's token and its bundles, and have it erase the hub's people. Its hits stay."""
    from fanlight.hub import tokens

    with site.open() as store:
        tokens.revoke(store, name)
    done({"revoked": name}, f"Revoked {name}. {ERASES}", as_json)


@doors.command()
@click.argument("name")
@json_option
@with_site
def remove(site: Site, name: str, as_json: bool) -> None:
    """Revoke a door, and take it off the list. Its hits and counts stay."""
    from fanlight.hub import tokens

    with site.open() as store:
        door = tokens.revoke(store, name, remove=True)
    done({"removed": door.name}, f"Removed {door.name}. {ERASES}", as_json)


@doors.command()
@click.argument("name")
@click.argument("new_name")
@json_option
@with_site
def rename(site: Site, name: str, new_name: str, as_json: bool) -> None:
    """Give a door another name, in its hits and counts too."""
    from fanlight.hub import door_changes

    with site.open() as store:
        door = door_changes.rename(store, site.settings, name, new_name)
    done({"door": door.name, "was": name}, f"{name} is now called {door.name}.", as_json)


@doors.command("set")
@click.argument("values", nargs=-1, required=True, metavar="SETTING=VALUE...")
@click.option("--door", help="The door that they are for. [default: all doors]")
@json_option
@with_site
def set_settings(site: Site, values: tuple[str, ...], door: str | None, as_json: bool) -> None:
    """Set doors' settings, such as expressions.enabled=false. With nothing after the =, one is unset."""
    from fanlight.core.hub_settings import from_text
    from fanlight.hub import fleet_settings

    if wrong := next((each for each in values if "=" not in each), None):
        raise click.UsageError(f"Give {wrong!r} as SETTING=VALUE, and a door as --door NAME.")
    typed = {name.strip(): from_text(name.strip(), text) for name, text in (each.split("=", 1) for each in values)}
    with site.open() as store:
        fleet_settings.change(store, site.settings, door, typed)
    words = f"Saved for {door or 'all doors'}. A door takes its settings at its next sync, or from its next stick."
    done({"door": door, "settings": typed}, words, as_json)


@doors.command("settings")
@click.option("--door", help="Also show what this door is sent, and what it says that it runs with.")
@json_option
@with_site
def show_settings(site: Site, door: str | None, as_json: bool) -> None:
    """Show the settings that the hub gives all doors, or one."""
    from fanlight.core.hub_settings import FROM_HUB, as_text
    from fanlight.hub import fleet_settings
    from fanlight.store import doors

    with site.open() as store:
        held = None if door is None else doors.require(store, door)
        sent = fleet_settings.for_door(store, site.settings, held.name if held else "")
    running = held.report.settings if held and held.report else None
    rows = [{"setting": name, "from_hub": as_text(sent.get(name)) or None} for name in FROM_HUB]
    for row in rows if held else []:
        row["running"] = (running and running.values.get(str(row["setting"]))) or None
    show_table(rows, as_json, "")
    if held and held.report and not held.report.takes_settings:
        remark(f"{held.name} runs the first release, which takes no settings from a hub. Upgrade it.")
    for refusal in running.refused if running else []:
        remark(f"Refused: {refusal}")


@doors.command("people")
@click.argument("name")
@click.option("--machine", type=int, help="Only this one of the door's machines, counting from 1.")
@json_option
@with_site
def people_sent(site: Site, name: str, machine: int | None, as_json: bool) -> None:
    """List whose names and faces a door was sent, for a breach notice."""
    from fanlight.core.clock import iso_time
    from fanlight.hub import machines
    from fanlight.store import doors

    with site.open() as store:
        chosen = machines.chosen(store, door := doors.require(store, name), machine)
        found = machines.people_sent(store, door, chosen).people
    for each in chosen:
        unheard = " It has not heard of every erasure, so it may also hold someone who can no longer be listed."
        invited = iso_time(each.token.invited_at)
        remark(f"Machine {each.number}, invited {invited}: {each.state}.{unheard * bool(each.erasures_unheard)}")
    show_table(map(vars, found), as_json, "It was sent nobody who is still on record.")
