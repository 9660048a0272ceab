"""Records that were merged into others."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def add_merges(db: Connection) -> None:
    db.define(
        # Both are random uids. A row outlives the kept record, since a door may not yet have heard of the merge.
        "create table merged (uid text not null primary key, kept text not null)",
        "create index merged_by_kept on merged (kept)",
    )
