"""Wrong passwords, where every process of a hub can count them."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def create_sign_in_failures(db: Connection) -> None:
    db.define(
        """create table sign_in_failures (
            id text not null primary key,
            time real not null,
            name_hash text not null,  -- a hash, since people type their password there by mistake
            address text not null
        )"""
    )
