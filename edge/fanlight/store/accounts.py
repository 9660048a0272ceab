"""Who may sign in to the page, and who is signed in."""

import hashlib
import secrets
import time
import unicodedata
from functools import cache
from typing import Any, NamedTuple

from sqlite_utils import Database
from werkzeug.security import check_password_hash, generate_password_hash

from fanlight.core.clock import HOUR
from fanlight.core.errors import RecordError
from fanlight.store import audit
from fanlight.store.database import Store

ROLES = ("viewer", "admin")
MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 200
SESSION_SECONDS = 12 * HOUR


class Account(NamedTuple):
    name: str | None  # none for whoever opened the first start's link
    role: str


def digest(token: str) -> str:
    """Tokens are long and random, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _typed(password: str) -> str:
    """Keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFKC", password)


def _hash(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH or not password.isprintable():
        raise RecordError(f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters, on one line")
    return generate_password_hash(_typed(password))


def _require(db: Database, name: str) -> dict[str, Any]:
    for account in db.table("accounts").rows_where("name = ?", [name]) if name.isprintable() else []:
        return account
    raise RecordError(f"There is no account {name!r}; `fanlight accounts list` shows them")


def listing(store: Store) -> list[dict[str, Any]]:
    with store.reading() as db:
        return list(db.query("select name, role from accounts order by name"))


def add(store: Store, name: str, role: str, password: str) -> None:
    if not 0 < len(name := name.strip()) <= 64 or not name.isprintable() or role not in ROLES:
        raise RecordError("An account needs a name of 1 to 64 characters, and the role viewer or admin")
    hashed = _hash(password)
    with store.writing() as db:
        if role != "admin" and not db.table("accounts").count:
            raise RecordError("The first account must be an admin")
        if not db.execute(
            "insert into accounts values (?, ?, ?) on conflict do nothing", [name, role, hashed]
        ).rowcount:
            raise RecordError(f"There is already an account {name!r}")
        db.execute("delete from sessions where account is null")
        audit.note(db, f"account {name} added as {role}")


def reset(store: Store, name: str, password: str) -> None:
    """It also signs them out everywhere, and ends their tokens."""
    hashed = _hash(password)
    with store.writing() as db:
        name = _require(db, name)["name"]
        db.execute("update accounts set password_hash = ? where name = ?", [hashed, name])
        db.execute("delete from sessions where account = ?", [name])
        audit.note(db, f"password of {name} changed")


def remove(store: Store, name: str) -> None:
    with store.writing() as db:
        name = _require(db, name)["name"]
        db.table("accounts").delete(name)
        if not db.table("accounts").count_where("role = 'admin'"):
            raise RecordError("That is the last admin; add another first")
        audit.note(db, f"account {name} removed")


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())


def verify(store: Store, name: str, password: str) -> str | None:
    """The account's own spelling of its name. An unknown name takes as long to refuse as a wrong password."""
    with store.reading() as db:
        row = db.execute("select name, password_hash from accounts where name = ?", [name.strip()]).fetchone()
    known, hashed = row or (None, _decoy())
    return known if check_password_hash(hashed, _typed(password)) else None


def sign_in(store: Store, name: str | None, for_a_program: bool = False) -> str:
    """A new token. A program's lasts until the account's password is reset."""
    token, now = secrets.token_urlsafe(32), time.time()
    with store.writing() as db:
        if for_a_program:
            name = _require(db, name or "")["name"]
            audit.note(db, f"token made for {name}")
        db.execute("delete from sessions where expires < ?", [now])
        db.execute(
            "insert into sessions values (?, ?, ?)",
            [digest(token), name, None if for_a_program else now + SESSION_SECONDS],
        )
    return token


def sign_out(store: Store, token: str) -> None:
    with store.writing() as db:
        db.execute("delete from sessions where token_hash = ?", [digest(token)])


def holder(store: Store, token: str) -> Account | None:
    sql = (
        "select name, coalesce(role, 'admin') from sessions left join accounts on name = account where token_hash = ?"
        " and (expires is null or expires > ?) and (name is not null or not exists (select 1 from accounts))"
    )
    with store.reading() as db:
        row = db.execute(sql, [digest(token), time.time()]).fetchone()
    return Account(*row) if row else None
