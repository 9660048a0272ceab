"""`people withdraw`, `people consent` and `people review`."""

import datetime

import click

from fanlight.cli.options import Site, json_option, with_site
from fanlight.cli.output import done, remark, show_table


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--note", default="", help="How or why they withdrew, for the history of their consent.")
@json_option
@with_site
def withdraw(site: Site, ids: tuple[str, ...], note: str, as_json: bool) -> None:
    """Stop naming people at once. Their faces are deleted a week later."""
    from fanlight.core.clock import iso_time
    from fanlight.gallery import consent

    with site.open() as store, store.writing():
        withdrawn = [consent.withdraw(store, person, note) for person in ids]
    for person in withdrawn:
        due = iso_time(person.delete_faces_at) if person.delete_faces_at else None
        faces = f"Their faces are deleted on {due[:10]}." if due else "Their faces have been deleted."
        done({"withdrawn": person.id, "delete_faces_at": due}, f"{person.id} is no longer named. {faces}", as_json)


@click.command("consent")
@click.argument("person", metavar="ID")
@click.argument("words", metavar="TEXT")
@click.option("--expires", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="The last day, as 2027-06-30.")
@json_option
@with_site
def renew(site: Site, person: str, words: str, expires: datetime.datetime | None, as_json: bool) -> None:
    """Record that one person has agreed afresh, also after a withdrawal or an erasure. TEXT says how."""
    from fanlight.core.text import tidy
    from fanlight.gallery import consent
    from fanlight.store import faces

    with site.open() as store:
        held = consent.renew(store, consent.NewPerson(tidy(person), words, expires=expires.date() if expires else None))
        photos = len(faces.of(store, [held.id]))
    outcome = "They are named from now on." if photos else "Enrol a photo of them, so that they can be named."
    line = {"consented": held.id, "expires": held.expires, "photos": photos}
    done(line, f"Recorded the consent of {held.id}. {'It has expired already.' if held.expired else outcome}", as_json)


@click.command()
@click.option("--accept", metavar="TEXT", help="Confirm that this wording means yes, for all who have it.")
@json_option
@with_site
def review(site: Site, accept: str | None, as_json: bool) -> None:
    """List the records of consent that an upgrade could not be sure of."""
    from fanlight.gallery import consent
    from fanlight.store import people

    with site.open() as store:
        if accept is not None:
            ids = consent.accept_wording(store, accept)
            done({"accepted": accept, "people": ids}, f"Confirmed the consent of {len(ids)}.", as_json)
            return
        found = sorted(people.to_review(store), key=lambda person: (person.consent_state, person.consent))
    columns = ("id", "name", "consent_state", "consent")
    show_table(({name: getattr(each, name) for name in columns} for each in found), as_json, "Nothing needs a review.")
    if found:
        remark("Settle each with `people consent` or `people withdraw`, or a whole wording with --accept.")
