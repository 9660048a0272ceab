"""Gives every machine of a hub on PostgreSQL the same self-signed certificate, which is the one that doors pin."""

from pathlib import Path

from fanlight.core.certificates import certificate_and_key
from fanlight.core.files import replace_file
from fanlight.core.settings import PageSettings
from fanlight.store import state
from fanlight.store.database import Store


def own_certificate(store: Store, page: PageSettings) -> tuple[Path, Path]:
    """The files of the certificate and its key. The first machine to need them shares its own with the rest."""
    files = certificate_and_key(store.folder, page)
    if store.db.is_shared and not page.certificate:
        with store.writing():
            shared = state.CERTIFICATE_AND_KEY.get(store) or [file.read_text() for file in files]
            state.CERTIFICATE_AND_KEY.set(store, shared)
            for file, text in zip(files, shared, strict=True):
                if file.read_text() != text:
                    replace_file(file, text.encode())
    return files
