"""Whether a hit is held for review, and whether its person came through the door."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def add_hit_flags(db: Connection) -> None:
    db.define(
        "alter table hits add column held boolean not null default false",
        "alter table hits add column entered boolean not null default true",
    )
