"""`classes`: who is in each class, and who teaches it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fanlight.cli.options import ANY_PATH, SOME_REFUSED, Site, json_option, with_site
from fanlight.cli.output import done, remark, say, show_table
from fanlight.cli.registers import class_argument, open_registers

if TYPE_CHECKING:
    from fanlight.attendance.membership import MemberChanges

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.group()
def classes() -> None:
    """Import, list or change classes."""


def _tell(changes: "MemberChanges", as_json: bool) -> None:
    summary, *others = changes.sentences()
    done(asdict(changes), summary, as_json)
    for sentence in others:
        remark(sentence)


@classes.command("import")
@click.argument("file", type=ANY_PATH)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@json_option
@with_site
def import_file(site: Site, file: Path, dry_run: bool, as_json: bool) -> None:
    """Take classes from a list of class and student, or from a OneRoster CSV export."""
    from fanlight.attendance.class_import import import_list
    from fanlight.attendance.class_lists import read_class_list
    from fanlight.gallery.consent import add_without_consent

    listed = read_class_list(file, str(file))
    with open_registers(site) as store:
        _tell(changes := import_list(store, listed, add_without_consent, dry_run), as_json)
    if dry_run:
        remark("This was a dry run: nothing has changed.")
    if changes.erased:
        raise SystemExit(SOME_REFUSED)


@classes.command("list")
@json_option
@with_site
def list_classes(site: Site, as_json: bool) -> None:
    """List the classes."""
    from fanlight.attendance import membership

    with open_registers(site) as store:
        show_table(membership.listing(store), as_json, "No classes.")


@classes.command()
@class_argument
@json_option
@with_site
def members(site: Site, name: str, as_json: bool) -> None:
    """List who is in a class now."""
    from fanlight.attendance import membership
    from fanlight.store import classes

    with open_registers(site) as store:
        found = membership.present_members(store, classes.require(store, name).id)
    show_table(({"person": each.id, "name": each.name} for each in found), as_json, "It has no members.")


@classes.command()
@class_argument
@ids_argument
@json_option
@with_site
def add(site: Site, name: str, ids: tuple[str, ...], as_json: bool) -> None:
    """Put people in a class, which is made if it is new."""
    from fanlight.attendance import membership

    with open_registers(site) as store:
        _tell(membership.change_by_hand(store, name, ids, join=True), as_json)


@classes.command()
@class_argument
@ids_argument
@json_option
@with_site
def remove(site: Site, name: str, ids: tuple[str, ...], as_json: bool) -> None:
    """Take people out of a class. They keep their marks."""
    from fanlight.attendance import membership

    with open_registers(site) as store:
        _tell(membership.change_by_hand(store, name, ids, join=False), as_json)


@classes.command()
@class_argument
@click.argument("names", metavar="[TEACHER]...", nargs=-1)
@click.option("--none", is_flag=True, help="Leave the class without a teacher.")
@json_option
@with_site
def teachers(site: Site, name: str, names: tuple[str, ...], none: bool, as_json: bool) -> None:
    """Show a class's teachers, or set them by account name or email address."""
    from fanlight.attendance import membership
    from fanlight.store import classes

    with open_registers(site) as store:
        found = classes.require(store, name)
        if names or none:
            membership.set_teachers(store, found, names)
        held = classes.teachers(store, [found.id]).get(found.id, [])
    done({"class": found.name, "teachers": held}, f"{found.name}: {', '.join(held) or 'no teacher'}", as_json)


@classes.command()
@class_argument
@click.confirmation_option("--yes", prompt="Delete the class, with all its lessons and marks?")
@with_site
def delete(site: Site, name: str) -> None:
    """Delete a class, with its lessons and marks."""
    from fanlight.store import audit, classes

    with open_registers(site) as store, store.writing():
        classes.delete(store, (found := classes.require(store, name)).id)
        audit.note(store, f"class {found.name} deleted")
    say(f"Deleted {found.name}.")
