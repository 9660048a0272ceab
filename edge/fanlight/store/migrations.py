"""The schema, as the steps that build it.

sqlite-utils records a step by its function's name, so a released step is never renamed or edited: add another.
"""

from sqlite_utils import Database, Migrations

migrations = Migrations("fanlight")


def _run(db: Database, *statements: str) -> None:
    for statement in statements:  # one by one, because `executescript` would commit half a migration
        db.execute(statement)


@migrations()
def create_gallery(db: Database) -> None:
    _run(
        db,
        """create table people (
            id text primary key not null,
            name text not null,
            consent text not null,
            consented_at real not null,
            expires text  -- the last day on which they are matched, as YYYY-MM-DD
        )""",
        """create table faces (
            id integer primary key autoincrement,
            person text not null references people on update cascade on delete cascade,
            digest text not null,  -- SHA-256 of the photo's file
            quality real not null,
            added_at real not null,
            crop blob not null,  -- the aligned face as a JPEG, from which any model can make its templates
            unique (person, digest)
        )""",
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
        "create table gallery (revision integer not null)",
        "insert into gallery values (0)",
        # Whoever holds the gallery in memory watches this one number.
        *(
            f"create trigger {table}_{change} after {change} on {table}"
            " begin update gallery set revision = revision + 1; end"
            for table in ("people", "templates")
            for change in ("insert", "update", "delete")
        ),
    )


@migrations()
def create_hits(db: Database) -> None:
    _run(
        db,
        """create table hits (
            id text primary key not null,  -- random, so that no two doors or restored backups share one
            person text not null references people on update cascade on delete cascade,
            time real not null,
            score real not null
        )""",
        "create index hits_by_time on hits (time, id)",
        "create index hits_by_person on hits (person, time, id)",
        # Apart from the hits, so that listing those reads no pictures.
        "create table thumbnails (hit text primary key references hits on delete cascade, jpeg blob not null)",
        "create table retention (days integer not null)",
        "insert into retention values (30)",
        # Quarter hours, because some places' midnight is not on the hour in UTC.
        "create table counts (quarter_hour integer primary key, named integer not null, strangers integer not null)",
    )


@migrations()
def create_audit(db: Database) -> None:
    _run(
        db,
        """create table audit (
            id integer primary key autoincrement,
            time real not null,
            actor text not null,
            action text not null,  -- never holds a name, so that erasing `person` leaves nothing of them
            person text references people on update cascade on delete set null
        )""",
        "create index audit_by_person on audit (person)",
    )
