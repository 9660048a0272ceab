"""`hub`: run one, and join a door to it."""

import sys
from dataclasses import asdict

import click

from fanlight.cli.doors import doors
from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, remark, show_table
from fanlight.cli.serving import HUB_PORT, page_of, page_options, stop_on_signal
from fanlight.core.errors import SyncError, TokenError

MAX_INVITATION_LENGTH = 20_000
JOIN_SECONDS = 5


@click.group(invoke_without_command=True, commands=[doors])
@page_options
@with_site
def hub(site: Site, host: str | None, port: int | None) -> None:
    """Run the hub. `doors` and `move-database` are for the hub's machine; the other commands are for a door's."""
    if click.get_current_context().invoked_subcommand:
        return
    from fanlight.agent.watchdog import watchdog
    from fanlight.hub.hub import Hub
    from fanlight.store import state

    service = Hub(site.folder, site.served_at(host, port).settings)
    stop_on_signal(service.stop)
    with service.working(), page_of(service, HUB_PORT) as url, watchdog(lambda: not service.stuck()):
        with service.open() as store:
            state.HUB_URL.set(store, url.rstrip("/"))
        service.stop.wait()


@hub.command()
@json_option
@with_site
def join(site: Site, as_json: bool) -> None:
    """Join this door to a hub. The invitation is a secret, so it is read from standard input."""
    from fanlight.sync import joining, link
    from fanlight.sync.client import Client

    if sys.stdin.isatty():
        remark("Paste the invitation, then press Enter and Ctrl-D.")
    invited = link.from_invitation(sys.stdin.buffer.read(MAX_INVITATION_LENGTH).decode("utf-8-sig", "replace"))
    with site.open() as store:
        joined, unreached = joining.as_joined(store, invited), None
        try:
            with Client(joined, timeout=JOIN_SECONDS) as client:
                client.greet()
        except TokenError:
            raise
        except SyncError as error:  # a door may join where it has no network
            unreached = error
        joining.join(store, invited)
    if unreached:
        remark(f"The hub has not confirmed the invitation. {unreached}.")
    sentence = (
        f"Joined {invited.url} as {invited.door}. A running door syncs by itself; `fanlight hub sync` does it now."
    )
    done({"door": invited.door, "url": invited.url}, sentence, as_json)


@hub.command()
@json_option
@with_site
def sync(site: Site, as_json: bool) -> None:
    """Send this door's hits and take the gallery, once."""
    from fanlight.core.files import locked
    from fanlight.gallery.matchers import MATCHERS
    from fanlight.store import upkeep
    from fanlight.sync import joining, link
    from fanlight.sync.client import Client

    with (
        site.open() as store,
        Client(link.require(site.folder), listeners=site.settings.listeners) as client,
        locked(site.folder / joining.LOCK),
    ):
        client.take_gallery(store, MATCHERS[site.settings.matcher](), slack=0)
        sent = client.send_hits(store)
        standing = asdict(joining.status(store))
        upkeep.scrub_if_due(store)
    done(standing | {"sent": sent}, f"Sent {sent}. The gallery is at revision {standing['revision']}.", as_json)


@hub.command()
@json_option
@with_site
def status(site: Site, as_json: bool) -> None:
    """Show this door's hub, and what waits for it."""
    from fanlight.sync import joining

    with site.open() as store:
        show_table([asdict(joining.status(store))], as_json, "")


@hub.command()
@click.option("--lose-hits", is_flag=True, help="Even if hits have not reached the hub.")
@json_option
@with_site
def leave(site: Site, lose_hits: bool, as_json: bool) -> None:
    """Leave the hub, and erase its people and their hits from this door."""
    from fanlight.store import upkeep
    from fanlight.sync import joining

    with site.open() as store:
        gone = joining.leave(store, lose_hits)
        upkeep.scrub_if_due(store)
    done({"left": True, "people": gone}, f"Left the hub, and erased its {gone} people here.", as_json)


@hub.command("move-database")
@json_option
@with_site
def move_database(site: Site, as_json: bool) -> None:
    """Move a stopped hub's data from SQLite to the PostgreSQL database that hub.database names."""
    from fanlight.store.moving import move_to_postgres
    from fanlight.sync import link

    if link.has_hub(site.folder):
        raise click.UsageError("This data folder is a door's, and a door's data stays in SQLite.")
    moved = move_to_postgres(site.folder, site.settings)
    words = "Moved {people:,} people, {doors:,} doors and {hits:,} hits to PostgreSQL, and deleted the SQLite file."
    done(moved, words.format(**moved), as_json)
