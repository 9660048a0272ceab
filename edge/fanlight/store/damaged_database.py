"""Reads a database that is about to be replaced. It may be missing, damaged, or of a newer release."""

import sqlite3
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from fanlight.store.database import read_only

Row = dict[str, Any]
LAST_ROW = 2**32
SINGLE_STEPS = 500  # into a damaged stretch, before the steps begin to grow


class DamagedDatabase:
    """It never writes to the file. `schema` is a sound database, which says what the tables should hold."""

    def __init__(self, folder: Path, schema: Database) -> None:
        self._folder, self._schema = folder, schema
        self.harmed = set[str]()  # the tables of which something could not be read

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        connection = read_only(self._folder)
        connection.execute("pragma writable_schema = on")  # or SQLite refuses the whole of a file that is cut short
        return connection

    def rows(self, table: str, *columns: str) -> Iterator[Row]:
        """Those that can be read, with all their columns unless some are named."""
        described = self._schema.table(table)
        kinds = {name: kind for name, kind in described.columns_dict.items() if name in columns or not columns}
        read = self._until_damage if "without rowid" in described.schema else self._past_damage
        for values in read(table, ", ".join(kinds)):
            row = dict(zip(kinds, values, strict=True))
            if all(value is None or isinstance(value, kinds[name]) for name, value in row.items()):
                yield row
            else:
                self.harmed.add(table)

    def _until_damage(self, table: str, columns: str) -> Iterator[list[Any]]:
        try:
            yield from self._connection.execute(f"select {columns} from {table}")
        except (sqlite3.DatabaseError, UnicodeError):
            self.harmed.add(table)

    def _past_damage(self, table: str, columns: str) -> Iterator[list[Any]]:
        """Each row is sought afresh, so a bad page costs only its own."""
        sql, start, failures = f"select rowid, {columns} from {table} where rowid >= ? order by rowid limit 1", 0, 0
        while start < LAST_ROW:
            try:
                found = self._connection.execute(sql, [start]).fetchone()
            except (sqlite3.DatabaseError, UnicodeError):
                self.harmed.add(table)
                start, failures = start + 2 ** (failures // SINGLE_STEPS), failures + 1
                continue
            if not found:
                return
            start, failures = max(found[0], start) + 1, 0
            yield found[1:]

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()
