"""Reads a SQLite database that is about to be replaced. It may be missing, damaged, or of another release."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from fanlight.store.connection import Row
from fanlight.store.migrations import later_steps, migrations
from fanlight.store.sqlite import SqliteConnection, read_only, schema

LAST_ROW = 2**32
SINGLE_STEPS = 500  # into a damaged stretch, before the steps begin to grow
UNREADABLE = (sqlite3.DatabaseError, UnicodeError)
# These are large, and no step after the first release has changed them, so they are never copied to be migrated.
READ_IN_PLACE = ("thumbnails", "templates", "clusters")


class DamagedDatabase:
    """Gives the rows of a folder's database that can still be read. It never writes to the file."""

    def __init__(self, folder: Path, steps: int | None = None) -> None:
        self._folder, self._steps = folder, steps
        self._migrated: DamagedDatabase | None = None
        self.harmed = set[str]()  # the tables of which something could not be read

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        connection = read_only(self._folder)
        connection.execute("pragma writable_schema = on")  # or SQLite refuses the whole of a file that is cut short
        return connection

    def rows(self, table: str, *columns: str) -> Iterator[Row]:
        """The rows that can be read, with all their columns unless some are named."""
        if self._migrated and table not in READ_IN_PLACE:
            yield from self._migrated.rows(table, *columns)
            return
        described = schema(self._steps)[table]
        kinds = {name: kind for name, kind in described.kinds.items() if name in columns or not columns}
        read = self._past_damage if described.has_rowid else self._until_damage
        for values in read(table, ", ".join(kinds)):
            row = dict(zip(kinds, values, strict=True))
            if all(value is None or isinstance(value, kinds[name]) for name, value in row.items()):
                yield row
            else:
                self.harmed.add(table)

    def _until_damage(self, table: str, columns: str) -> Iterator[list[Any]]:
        try:
            yield from self._connection.execute(f"select {columns} from {table}")
        except UNREADABLE:
            self.harmed.add(table)

    def _past_damage(self, table: str, columns: str) -> Iterator[list[Any]]:
        """The rows beyond a damaged page. Each is sought afresh, so a bad page costs only its own."""
        sql, start, failures = f"select rowid, {columns} from {table} where rowid >= ? order by rowid limit 1", 0, 0
        while start < LAST_ROW:
            try:
                found = self._connection.execute(sql, [start]).fetchone()
            except UNREADABLE:
                self.harmed.add(table)
                start, failures = start + 2 ** (failures // SINGLE_STEPS), failures + 1
                continue
            if not found:
                return
            start, failures = max(found[0], start) + 1, 0
            yield found[1:]

    def _steps_taken(self) -> int:
        """How many later migrations it has had: by its own record or, as that may be damaged, by its columns."""
        recorded, columns = set(), set()
        with suppress(*UNREADABLE):
            recorded = {step.name for step in migrations.applied(Database(self._connection, execute_plugins=False))}
        if recorded >= set(later_steps):
            return len(later_steps)
        for table in schema():
            with suppress(*UNREADABLE):
                columns |= {(table, row[1]) for row in self._connection.execute(f"pragma table_info({table})")}
        taken = (
            number
            for number, name in enumerate(later_steps, 1)
            if name in recorded or (_columns(number) - _columns(number - 1)) & columns
        )
        return max(taken, default=0)

    @contextmanager
    def up_to_date(self, scratch: Path) -> Iterator[None]:
        """Read an earlier release's rows as the migrations make them, from a copy inside `scratch`."""
        if (steps := self._steps_taken()) == len(later_steps):
            yield
            return
        self._steps = steps
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            with closing(SqliteConnection(Path(folder), steps)) as copy:
                for table in schema(steps):
                    if table not in (*READ_IN_PLACE, "gallery"):
                        copy_rows(copy, table, self.rows(table))
            SqliteConnection(Path(folder)).close()
            with closing(DamagedDatabase(Path(folder))) as self._migrated:
                yield

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()


def _columns(steps: int) -> set[tuple[str, str]]:
    return {(name, column) for name, table in schema(steps).items() for column in table.kinds}


def copy_rows(db: SqliteConnection, table: str, rows: Iterable[Row], on_conflict: str = "ignore") -> None:
    """Insert rows that were read out of another database, but for those whose person or hit is not in this one."""
    with db.transaction("exclusive"):
        for row in rows:
            places = ", ".join(f":{column}" for column in row)
            with suppress(sqlite3.IntegrityError):
                db.driver.execute(f"insert or {on_conflict} into {table} ({', '.join(row)}) values ({places})", row)
