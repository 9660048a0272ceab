"""Hits, and anonymous counts. `door` is empty at a door, and at a hub names the door that sent the row."""

from sqlite_utils import Database

from fanlight.store.migrations.steps import migrations, run


@migrations()
def create_hits(db: Database) -> None:
    run(
        db,
        """create table hits (
            id text primary key not null,  -- random, so that no two doors or restored backups share one
            person text not null references people on update cascade on delete cascade,
            time real not null,
            score real not null,
            lived real not null,  -- the time by the odometer, which retention goes by
            sequence integer not null default 0,  -- its place among its door's hits
            doubted text,  -- if the clock was not trusted: the boot in which the hit was made
            expression text,  -- only where the site keeps expressions with names
            door text not null default '',
            confirmed integer not null default 0
        )""",
        "create index hits_by_time on hits (time, id)",
        "create index hits_by_person on hits (person, time, id)",
        "create index hits_by_door on hits (door, time, id) where door != ''",
        "create index hits_by_age on hits (lived)",
        "create index doubted_hits on hits (doubted) where doubted is not null",
        # Apart from the hits, so that listing those reads no pictures.
        "create table thumbnails (hit text primary key references hits on delete cascade, jpeg blob not null)",
        """create table counts (
            quarter_hour integer not null,  -- not hours, because some places' midnight is not on the hour in UTC
            door text not null,
            named integer not null,
            strangers integer not null,
            sent integer not null default 0,
            primary key (quarter_hour, door)
        ) without rowid""",
        """create table expression_counts (
            hour integer not null,  -- when it began; no finer, or a count could be laid beside a hit
            door text not null,
            expression text not null,  -- or 'unsure'
            passages integer not null,
            flags integer not null,
            sent integer not null default 0,
            primary key (hour, door, expression)
        ) without rowid""",
        "create index unsent_counts on counts (sent) where not sent",
        "create index unsent_expression_counts on expression_counts (sent) where not sent",
    )
