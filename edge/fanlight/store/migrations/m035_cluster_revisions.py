"""A revision for each cluster, so that whoever holds the gallery in memory reloads only what has changed."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def add_cluster_revisions(db: Connection) -> None:
    db.define(
        "alter table clusters add column revision integer not null default 0",
        "create index people_by_expiry on people (expires) where expires is not null",
    )
