"""The lists of steps. The first release's are for SQLite alone; each later one is written once, for both databases."""

from collections.abc import Callable

from sqlite_utils import Database, Migrations

from fanlight.store.connection import Connection

Step = Callable[[Connection], None]

migrations = Migrations("fanlight")
later_steps: dict[str, Step] = {}


def step(function: Step) -> Step:
    """Marks a function as the next step."""
    later_steps[function.__name__] = function
    return function


def run(db: Database, *statements: str) -> None:
    for statement in statements:  # one by one, because `executescript` would commit half a migration
        db.execute(statement)
