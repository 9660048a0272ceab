"""`backup` and `restore`."""

from pathlib import Path

import click

from fanlight.cli.options import ANY_PATH, Site, json_option, with_site
from fanlight.cli.output import done, remark
from fanlight.core.errors import StoreError


@click.command()
@click.argument("file", type=ANY_PATH)
@json_option
@with_site
def backup(site: Site, file: Path, as_json: bool) -> None:
    """Save a hub's or door's data as one zip. It is safe while Fanlight runs."""
    from fanlight.store import backup, database

    # Or a mistyped folder would give years of empty backups.
    if not site.settings.hub.database and not (site.folder / database.FILE).exists():
        raise StoreError(f"There is nothing to back up in {site.folder}")
    with site.open() as store:
        backup.save(store, file)
    done({"file": str(file)}, f"Saved {file}. It holds faces and keys, and is not encrypted.", as_json)


@click.command()
@click.argument("file", type=ANY_PATH)
@json_option
@with_site
def restore(site: Site, file: Path, as_json: bool) -> None:
    """Put a backup in place, with Fanlight stopped. Later hits are kept, and the present database is set aside."""
    from fanlight.hub import restores
    from fanlight.store import damage

    kept_erasures, kept_hits, aside = restores.restore(file, site.folder, site.settings.hub.database)
    if not kept_erasures:
        remark(
            "No sound database says who withdrew or was erased since the backup. A hub hears that from its doors."
            " Revoke again any door that was revoked since."
        )
    if aside and not kept_hits:
        remark("Some of the hits made since the backup could not be read.")
    for check in damage.checks(site.folder):
        remark(check.text)
    line = {"restored": str(file), "kept_erasures": kept_erasures, "kept_hits": kept_hits}
    done(line | {"set_aside": aside and str(aside)}, f"Restored {file}.", as_json)
