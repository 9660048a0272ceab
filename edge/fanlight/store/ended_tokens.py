"""The tokens that doors once had. A hub must remember one to tell its machine that it is revoked."""

from dataclasses import dataclass, field

from fanlight.store.accounts import digest
from fanlight.store.connection import as_row, stored_as_json
from fanlight.store.database import Store


@dataclass(frozen=True)
class EndedToken:
    """A token that was revoked or replaced, and how its machine stood at that time. Most fields are the `Door`'s."""

    token_hash: str
    door: str
    machine: str | None
    invited_at: float
    ended_at: float
    revoked: bool  # false while its machine may yet take the door's new invitation
    groups: list[str] = field(metadata=stored_as_json(list))
    groups_sent: dict[str, float] = field(metadata=stored_as_json(dict))
    revision: int | None = None  # the last that it said it had applied, for `groups`
    received: int = 0
    erased_at: float | None = None  # when it said that it had erased the hub's people


def save(store: Store, token: EndedToken) -> None:
    store.db.upsert("ended_tokens", "token_hash", as_row(token))


def find(store: Store, token: str) -> EndedToken | None:
    return store.db.record(EndedToken, "select * from ended_tokens where token_hash = ?", [digest(token)])


def of(store: Store, door: str) -> list[EndedToken]:
    """A door's ended tokens, the earliest first."""
    return store.db.records(EndedToken, "select * from ended_tokens where door = ? order by invited_at", [door])


def not_erased(store: Store) -> list[str]:
    """The doors with a revoked machine that may still hold people."""
    sql = "select distinct door from ended_tokens where revoked and erased_at is null and groups_sent != '{}'"
    return store.db.column(sql)


def revoke_all(store: Store, door: str) -> None:
    store.db.execute("update ended_tokens set revoked = true where door = ?", [door])


def delete(store: Store, token: EndedToken) -> None:
    store.db.execute("delete from ended_tokens where token_hash = ?", [token.token_hash])


def note_erased(store: Store, token: EndedToken) -> None:
    store.db.execute(
        "update ended_tokens set erased_at = ? where token_hash = ?", [store.clock.now(), token.token_hash]
    )
