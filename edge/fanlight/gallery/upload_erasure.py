"""Takes someone who is being erased out of the uploads that wait, and out of the reports of those that are done."""

import re
from collections.abc import Sequence
from pathlib import Path

from fanlight.core.text import id_key, tidy
from fanlight.gallery.photo_owners import bases
from fanlight.store import erased, uploads
from fanlight.store.database import Store
from fanlight.store.people import Person


def erase_from_uploads(store: Store, gone: Sequence[Person]) -> None:
    """Take people out of the uploads.

    Call this while their records still stand. A photo goes if its path could give one of their ids.
    """
    keys = {id_key(person.id) for person in gone}
    mention = re.compile("|".join(rf"(?<!\w){re.escape(person.id)}(?!\w)" for person in gone))
    for upload in uploads.listing(store):
        notes = uploads.notes(store, upload.uid)
        by_row = {row.number: {row.id} for row in uploads.rows(store, upload.uid)}
        by_photo = {photo.id: _ids_in(photo.path) for photo in uploads.photos(store, upload.uid)}
        by_note = {note.id: {note.person} | _ids_in(note.file) for note in notes}
        names = {name for kind in (by_row, by_photo, by_note) for each in kind.values() for name in each}
        present = erased.present_ids(store, names)
        theirs = {name for name in names if id_key(present.get(name, name)) in keys}
        rows, photos, lines = (
            [number for number, ids in kind.items() if ids & theirs] for kind in (by_row, by_photo, by_note)
        )
        lines += [note.id for note in notes if mention.search(note.detail)]
        uploads.delete_parts(store, upload.uid, rows, photos, lines)


def _ids_in(path: str) -> set[str]:
    names = {tidy(Path(path).stem), tidy(Path(path).parent.name)} - {""}
    return names | {base for name in names for base in bases(name)}
