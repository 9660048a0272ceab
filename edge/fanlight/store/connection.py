"""What the store's modules use to run SQL, whichever database is behind it.

Each query is written once, in what SQLite and PostgreSQL share, with `?` or `:name` for its values. Beyond that, both
take `greatest(a, b)`, and `x in ?` or `x not in ?` with a list. `sqlite.py` and `postgres.py` hold all that differs.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

Values = Sequence[Any] | Mapping[str, Any]
Row = dict[str, Any]
Record = TypeVar("Record")
Mode = Literal["query", "read", "write", "exclusive"]  # a query is one read by itself
WRITING = ("write", "exclusive")


def stored_as(column: str) -> dict[str, Any]:
    """The metadata of a record's field whose column has another name."""
    return {"column": column}


def stored_as_json(decode: Callable[[Any], Any]) -> dict[str, Any]:
    """The metadata of a record's field whose column holds JSON. `decode` makes the field's type from that."""
    return {"read": lambda text: decode(json.loads(text)), "write": lambda value: json.dumps(value, default=asdict)}


@cache
def _layout(kind: Any) -> list[tuple[str, str, Any, Any]]:
    """How each field of a record is stored: its name, its column, and any functions that read and write it."""
    return [
        (
            each.name,
            each.metadata.get("column", each.name),
            bool if each.type is bool else each.metadata.get("read"),
            each.metadata.get("write"),
        )
        for each in fields(kind)
    ]


def as_row(record: Any) -> Row:
    """A record's values by column."""
    row = {}
    for name, column, _, write in _layout(record.__class__):
        value = getattr(record, name)
        row[column] = write(value) if write and value is not None else value
    return row


def from_row(kind: type[Record], row: Row) -> Record:
    """A record from its values by column. A field that the row lacks keeps its default."""
    return kind(
        **{
            name: read(row[column]) if read and row[column] is not None else row[column]
            for name, column, read, _ in _layout(kind)  # type: ignore[arg-type]
            if column in row
        }
    )


class Connection(ABC):
    """One thread's way to the database. A failure of the database is raised as a StoreError."""

    is_shared = False  # between machines
    # These end a select whose rows must stay, or stay as they are, even in a transaction that is not exclusive.
    against_deletion = against_change = ""
    _mode: Mode | None = None

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[None]:
        """Begin a transaction, or join the one that is open. See `Store.writing` and `Store.reading`."""
        if self._mode:
            assert self._mode in WRITING or mode not in WRITING, "a transaction that reads cannot go on to write"
            yield
            return
        with self._transaction(mode):
            self._mode = mode
            try:
                yield
            finally:
                self._mode = None

    def execute(self, sql: str, values: Values = ()) -> int:
        """Run a statement that writes. Returns how many rows it changed."""
        with self.transaction("exclusive"):
            return self._run(sql, values).rowcount

    def execute_many(self, sql: str, rows: Iterable[Values]) -> None:
        with self.transaction("exclusive"):
            self._run_many(sql, rows)

    def insert(self, table: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """Insert rows that have the same columns. `on_conflict` is the SQL that follows those two words."""
        if rows:
            self.execute_many(_insertion(table, tuple(rows[0]), on_conflict), rows)

    def insert_numbered(self, table: str, row: Row) -> int | None:
        """Insert a row that the database gives its `id`. Returns that, or None if such a row is already there."""
        with self.transaction("exclusive"):
            return self.value(f"{_insertion(table, tuple(row), 'do nothing')} returning id", row)

    def upsert(self, table: str, key: str, *rows: Row) -> None:
        """Insert rows, or overwrite those with the same `key` column."""
        changes = ", ".join(f"{column} = excluded.{column}" for row in rows[:1] for column in row if column != key)
        self.insert(table, rows, f"({key}) do update set {changes}")

    def rows(self, sql: str, values: Values = ()) -> list[tuple]:
        with self.transaction("query"):
            return self._run(sql, values).fetchall()

    def column(self, sql: str, values: Values = ()) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.rows(sql, values)]

    def value(self, sql: str, values: Values = ()) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(sql, values)), None)

    def count(self, table: str, where: str = "true", values: Values = ()) -> int:
        return self.value(f"select count(*) from {table} where {where}", values)

    def records(self, kind: type[Record], sql: str, values: Values = ()) -> list[Record]:
        """The rows as instances of a dataclass."""
        with self.transaction("query"):
            cursor = self._run(sql, values)
            columns = [each[0] for each in cursor.description]
            return [from_row(kind, dict(zip(columns, row, strict=True))) for row in cursor.fetchall()]

    def record(self, kind: type[Record], sql: str, values: Values = ()) -> Record | None:
        return next(iter(self.records(kind, sql, values)), None)

    @abstractmethod
    def define(self, *statements: str) -> None:
        """Change the schema, in SQLite's types: text, integer, real, blob and boolean."""

    @abstractmethod
    def leads(self, job: str) -> bool:
        """Whether this is the one connection, among those of a hub's processes, that now does this job."""

    @abstractmethod
    def tidy_up(self) -> None:
        """Give back memory after a round of work."""

    @abstractmethod
    def checkpoint(self) -> bool:
        """Empty the database's log, which holds copies of what was deleted. False if a reader is in the way."""

    @abstractmethod
    def scrubbed_through(self) -> int:
        """The last entry of `unscrubbed` that this data folder has dealt with, if it is still listed."""

    @abstractmethod
    def scrub(self, through: int) -> None:
        """Clear what traces of deleted rows can be cleared, up to this entry of `unscrubbed`."""

    @abstractmethod
    def spare_bytes(self) -> float:
        """How much can be stored without taking more of this machine's disk."""

    @abstractmethod
    def copy_to(self, folder: Path) -> None:
        """Write all the data, as it is at one moment, as a SQLite database in an empty folder."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _transaction(self, mode: Mode) -> AbstractContextManager[None]: ...

    @abstractmethod
    def _run(self, sql: str, values: Values) -> Any:
        """Run one statement. Returns the driver's cursor."""

    @abstractmethod
    def _run_many(self, sql: str, rows: Iterable[Values]) -> None: ...


@cache
def _insertion(table: str, columns: tuple[str, ...], on_conflict: str) -> str:
    sql = f"insert into {table} ({', '.join(columns)}) values ({', '.join(f':{column}' for column in columns)})"
    return f"{sql} on conflict {on_conflict}" if on_conflict else sql
