"""The one list of steps."""

from sqlite_utils import Database, Migrations

migrations = Migrations("fanlight")


def run(db: Database, *statements: str) -> None:
    for statement in statements:  # one by one, because `executescript` would commit half a migration
        db.execute(statement)
