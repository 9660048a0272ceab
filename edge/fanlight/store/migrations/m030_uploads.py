"""Rosters and photos on their way in from a browser."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def create_uploads(db: Connection) -> None:
    upload = "upload text not null references uploads (uid) on delete cascade"
    db.define(
        """create table uploads (
            uid text not null primary key,
            actor text not null,
            state text not null,
            touched_at real not null,
            statement text,
            groups text not null,
            retire boolean not null,
            roster text,
            answers text not null,
            photos integer not null,
            done integer not null,
            added integer not null
        )""",
        f"""create table upload_rows (
            {upload},
            number integer not null,
            id text not null,
            name text,
            expires text,
            consent text not null,
            classes text not null,
            primary key (upload, number)
        )""",
        # The content comes last, so that SQLite can read the other columns without reading through it.
        f"""create table upload_photos (
            id integer primary key,
            {upload},
            path text not null,
            digest text not null,
            folder text,
            fault text,
            size integer not null,
            content blob not null,
            unique (upload, path, digest)
        )""",
        f"""create table upload_notes (
            id integer primary key,
            {upload},
            kind text not null,
            person text not null,
            name text not null,
            file text not null,
            detail text not null
        )""",
        "create index upload_photos_sizes on upload_photos (upload, id, size)",
        "create index upload_notes_by_upload on upload_notes (upload, id)",
    )
