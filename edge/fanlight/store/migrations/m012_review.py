"""The review of held hits, and counts of who was seen but did not come through."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def add_review(db: Connection) -> None:
    db.define(
        "alter table hits add column released boolean not null default false",
        "create index held_hits on hits (time, id) where held",
        # Like withdrawn_hits, it says nothing of whom the hit named, and is kept as long as the count that it corrects.
        """create table released_hits (
            id text not null primary key,
            quarter_hour integer not null,
            door text not null,
            entered boolean not null,
            door_knows boolean not null default false
        )""",
        "create index released_hits_by_time on released_hits (quarter_hour, door)",
        "create index releases_for_doors on released_hits (door) where not door_knows",
        "alter table withdrawn_hits add column entered boolean not null default true",
        "alter table counts add column passers integer not null default 0",
    )
