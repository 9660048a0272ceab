"""`people`: see, correct, export and erase who is enrolled."""

from pathlib import Path

import click

from fanlight.cli.attention import apart, attention, merge
from fanlight.cli.consent import renew, review, withdraw
from fanlight.cli.options import ANY_PATH, Site, json_option, with_site
from fanlight.cli.output import done, emit, remark, say, show_table
from fanlight.core.errors import RecordError


@click.group(commands=[withdraw, renew, review, attention, merge, apart])
def people() -> None:
    """See, correct, export and erase the enrolled people."""


@people.command("list")
@click.argument("text", default="")
@click.option("--expired", is_flag=True, help="Only those whose consent has expired or is withdrawn.")
@json_option
@with_site
def list_people(site: Site, text: str, expired: bool, as_json: bool) -> None:
    """List everyone, or those whose id or name holds TEXT."""
    from fanlight.store.people import listing

    with site.open() as store:
        found = [each.as_json() for each in listing(store, text) if each.has_ended or not expired]
    columns = ("id", "name", "consent_state", "consent", "expires", "photos", "expired", "from_hub")
    rows = ({column: each[column] for column in columns} for each in found)
    show_table(
        rows, as_json, "Nobody fits." if text or expired else "Nobody is enrolled. See `fanlight enroll --help`."
    )


@people.command()
@click.argument("person", metavar="ID")
@json_option
@with_site
def show(site: Site, person: str, as_json: bool) -> None:
    """Show one person's record and photos."""
    from fanlight.gallery.person_export import summary

    with site.open() as store:
        record = summary(store, person)
    if as_json:
        emit(record)
        return
    photos, history = record.pop("photos"), record.pop("consent_history")
    show_table(({"field": field, "value": value} for field, value in record.items()), False, "")
    say("")
    show_table(photos, False, "They have no photos, so they cannot be matched.")
    if history:
        say("")
        show_table(history, False, "")


@people.command()
@click.argument("person", metavar="ID")
@click.argument("new")
@click.option("--id", "is_id", is_flag=True, help="Change their id, not their name.")
@json_option
@with_site
def rename(site: Site, person: str, new: str, is_id: bool, as_json: bool) -> None:
    """Change a person's name to NEW."""
    from fanlight.store import people

    with site.open() as store:
        people.rename(store, person, "id" if is_id else "name", new)
    done({"renamed": person, "to": new}, f"Renamed {person} to {new}.", as_json)


@people.command()
@click.argument("person", metavar="ID")
@click.argument("names", nargs=-1, metavar="[GROUP]...")
@click.option("--new", "may_be_new", is_flag=True, help="Also a group that has no member or door yet.")
@json_option
@with_site
def groups(site: Site, person: str, names: tuple[str, ...], may_be_new: bool, as_json: bool) -> None:
    """Put a person in these groups and no others. With none, they are in `everyone`."""
    from fanlight.store.groups import assign, chosen

    with site.open() as store:
        try:
            names = names if may_be_new or not names else chosen(store, names)
        except RecordError as error:
            raise RecordError(f"{error}. To start a group, give --new") from error
        now = assign(store, person, names)
    done({"person": person, "groups": now}, f"{person} is now in: {', '.join(now)}.", as_json)


@people.command()
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option("--expired", is_flag=True, help="Erase everyone whose consent has expired or is withdrawn.")
@click.option("--photo", type=click.IntRange(1, 2**62), help="Erase only this photo, by its number in `people show`.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@with_site
def erase(site: Site, ids: tuple[str, ...], expired: bool, photo: int | None, yes: bool, as_json: bool) -> None:
    """Erase people for good: record, photos, templates, hits and marks."""
    from fanlight.core.clock import local_time
    from fanlight.gallery import erasure
    from fanlight.store import classes, people, upkeep

    if bool(ids) == expired or (photo and len(ids) != 1):
        raise click.UsageError("Give one or more ids, or --expired, or one id and --photo.")
    with site.open() as store:
        chosen = list(dict.fromkeys(people.require(store, person).id for person in ids))
        if expired:
            ended = [each for each in people.listing(store) if each.has_ended and not each.from_hub]
            now = local_time(store.clock.now())
            members = {
                each.person for each in classes.stays_of(store, [each.uid for each in ended]) if each.until > now
            }
            chosen = [each.id for each in ended if each.uid not in members]
            if members:
                remark(f"Left as they are, because they are still on a class's register: {len(members):,}.")
        if not chosen:
            remark("Nobody has expired.")
            return
        what = f"photo {photo} of {chosen[0]}" if photo else chosen[0] if len(chosen) == 1 else f"{len(chosen)} people"
        if not yes:
            click.confirm(f"Erase {what} for good? (--yes skips this question)", abort=True, err=True)
        if photo:
            erasure.erase_photo(store, chosen[0], photo)
        else:
            erasure.erase(store, chosen)
        upkeep.scrub_if_due(store)
    done({"erased": chosen, "photo": photo}, f"Erased {what}.", as_json)


@people.command()
@click.argument("person", metavar="ID")
@click.option("--out", required=True, type=ANY_PATH, metavar="FILE", help="The zip file to make.")
@json_option
@with_site
def export(site: Site, person: str, out: Path, as_json: bool) -> None:
    """Save all that is held on one person as a zip."""
    from fanlight.core.files import new_file
    from fanlight.gallery import person_export

    with site.open() as store, new_file(out) as file:
        person_export.export(store, person, file)
    done({"exported": person, "file": str(out)}, f"Saved {out}.", as_json)


@people.command()
@click.argument("person", metavar="[ID]", required=False)
@json_option
@with_site
def audit(site: Site, person: str | None, as_json: bool) -> None:
    """List the changes, exports, sign-ins and looks, oldest first."""
    from fanlight.store.audit import entries
    from fanlight.store.people import require

    with site.open() as store:
        found = entries(store, person and require(store, person).id)
    show_table((entry.as_json() for entry in found), as_json, "Nothing has been changed yet.")
