"""Single values that need no table of their own. Call these inside a transaction."""

import json
import secrets
from typing import Any

from sqlite_utils import Database


def get(db: Database, name: str, default: Any = None) -> Any:
    row = db.execute("select value from facts where name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Database, name: str, value: Any) -> None:
    """None removes it. An unchanged value writes nothing to the card."""
    if value is None:
        db.execute("delete from facts where name = ?", [name])
    else:
        sql = "insert into facts values (?1, ?2) on conflict do update set value = ?2 where value != ?2"
        db.execute(sql, [name, json.dumps(value)])


def secret(db: Database, name: str) -> str:
    """Made on first use."""
    put(db, name, value := get(db, name) or secrets.token_hex(32))
    return value
