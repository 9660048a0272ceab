"""`accounts`: who may sign in to the page."""

import sys
from dataclasses import asdict

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, show_table
from fanlight.core.roles import ROLES

password_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")


@click.group()
def accounts() -> None:
    """Say who may sign in to the page."""


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)


@accounts.command("list")
@json_option
@with_site
def list_accounts(site: Site, as_json: bool) -> None:
    """List the accounts."""
    from fanlight.store import accounts

    with site.open() as store:
        found = accounts.listing(store)
    show_table(map(asdict, found), as_json, "There are no accounts. See `fanlight accounts add --help`.")


@accounts.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), default="viewer", show_default=True)
@password_option
@json_option
@with_site
def add(site: Site, name: str, role: str, password_stdin: bool, as_json: bool) -> None:
    """Add an account. Its role says what it may see and do."""
    from fanlight.store import accounts

    with site.open() as store:
        accounts.add(store, name, role, _password(password_stdin))
    done({"name": name, "role": role}, f"Added {name} as {role}.", as_json)


@accounts.command()
@click.argument("name")
@password_option
@json_option
@with_site
def reset(site: Site, name: str, password_stdin: bool, as_json: bool) -> None:
    """Set a new password. It ends the account's sign-ins and tokens."""
    from fanlight.store import accounts

    with site.open() as store:
        accounts.reset(store, name, _password(password_stdin))
    done({"reset": name}, f"Changed the password of {name}.", as_json)


@accounts.command("role")
@click.argument("name")
@click.argument("role", type=click.Choice(ROLES))
@json_option
@with_site
def set_role(site: Site, name: str, role: str, as_json: bool) -> None:
    """Give an account another role."""
    from fanlight.store import accounts

    with site.open() as store:
        accounts.set_role(store, name, role)
    done({"name": name, "role": role}, f"{name} is now {role}.", as_json)


@accounts.command()
@click.argument("name")
@json_option
@with_site
def remove(site: Site, name: str, as_json: bool) -> None:
    """Remove an account."""
    from fanlight.store import accounts

    with site.open() as store:
        accounts.remove(store, name)
    done({"removed": name}, f"Removed {name}.", as_json)


@accounts.command()
@click.argument("name")
@json_option
@with_site
def token(site: Site, name: str, as_json: bool) -> None:
    """Print a new token, with which a program uses the API as this account."""
    from fanlight.store import accounts

    with site.open() as store:
        made = accounts.sign_in(store, name, for_a_program=True)
    done({"name": name, "token": made}, made, as_json)
