"""Sign-ins that have no account here, and a way to find what one member of staff did."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def create_external_sessions(db: Connection) -> None:
    db.define(
        # Not in `sessions`, where the first release would take a row with no account for an admin's.
        """create table external_sessions (
            token_hash text not null primary key,
            name text not null,
            roles text not null,
            via text not null,
            email text,
            expires real not null
        )""",
        "create index audit_by_actor on audit (actor, time)",
    )
