"""People, their faces, and what is made from those."""

from sqlite_utils import Database

from fanlight.store.migrations.steps import migrations, run


@migrations()
def create_gallery(db: Database) -> None:
    run(
        db,
        """create table people (
            id text primary key not null,
            name text not null,
            consent text not null,
            consented_at real not null,
            expires text,  -- the last day on which they are matched, as YYYY-MM-DD
            least_score real not null default 0,  -- raised when someone else was taken for them
            uid text not null unique default (lower(hex(randomblob(16)))),  -- outlives a change of id
            from_hub integer not null default 0
        )""",
        """create table faces (
            id integer primary key autoincrement,
            person text not null references people on update cascade on delete cascade,
            digest text not null,  -- SHA-256 of the photo's file, or the id of the hit that it came from
            quality real not null,
            added_at real not null,
            crop blob not null,  -- the aligned face as a JPEG, from which any model can make its templates
            checksum integer,  -- the crop's CRC-32, for when it is read out of a damaged file; none for the hub's
            uid text not null unique default (lower(hex(randomblob(16)))),
            from_hub integer not null default 0,
            unique (person, digest)
        )""",
        "create index faces_by_digest on faces (digest)",
        """create table clusters (
            id integer primary key autoincrement,
            model text not null,
            size integer not null,
            quality real not null,
            centre blob not null
        )""",
        """create table templates (
            id integer primary key autoincrement,
            face integer not null references faces on delete cascade,
            model text not null,
            cluster integer not null references clusters,
            vector blob not null
        )""",
        "create index templates_by_face on templates (face, model)",
        "create index templates_by_cluster on templates (cluster)",
        # Odds and ends, as JSON.
        "create table facts (name text primary key, value text not null) without rowid",
        "create table gallery (revision integer not null)",
        "insert into gallery values (0)",
        # Whoever holds the gallery in memory watches this one number.
        *(
            f"create trigger {table}_{change} after {change} on {table}"
            " begin update gallery set revision = revision + 1; end"
            for table in ("people", "templates")
            for change in ("insert", "update", "delete")
        ),
        # Who has gone, until their last traces have too. A trigger fills it, so that no power cut skips that.
        "create table unscrubbed (id integer primary key autoincrement, uid text not null)",
        *(
            f"create trigger {table}_gone after delete on {table}"
            " begin insert into unscrubbed (uid) values (old.uid); end"
            for table in ("people", "faces")
        ),
    )
