"""Sign-ins of staff who have no account here: the campus's provider vouched for them, or a door's hub did."""

import time
from dataclasses import asdict

from fanlight.core.roles import User
from fanlight.store import audit
from fanlight.store.database import Store


def add(store: Store, token_hash: str, user: User, seconds: float) -> None:
    row = asdict(user) | {"roles": " ".join(user.roles), "token_hash": token_hash, "expires": time.time() + seconds}
    with store.writing():
        store.db.execute("delete from external_sessions where expires < ?", [time.time()])
        store.db.insert("external_sessions", [row])


def find(store: Store, token_hash: str | None = None) -> list[User]:
    """All who are signed in now, or the holder of one token."""
    sql = (
        "select distinct name, roles, via, email from external_sessions"
        f" where expires > :now and {'token_hash = :hash' if token_hash else 'true'} order by name"
    )
    rows = store.db.rows(sql, {"now": time.time(), "hash": token_hash})
    return [User(name, tuple(roles.split()), via, email) for name, roles, via, email in rows]


def end(store: Store, token_hash: str) -> None:
    store.db.execute("delete from external_sessions where token_hash = ?", [token_hash])


def end_those_of(store: Store, name: str) -> None:
    """Sign someone out everywhere."""
    with store.writing():
        if name.isprintable() and store.db.execute("delete from external_sessions where name = ?", [name]):
            audit.note(store, f"sign-ins of {name} ended")


def end_all(store: Store) -> None:
    store.db.execute("delete from external_sessions")
