"""Who may sign in to the page, and who is signed in."""

import hashlib
import secrets
import time
import unicodedata
from dataclasses import dataclass
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from fanlight.core.clock import HOUR
from fanlight.core.errors import RateLimitError, RecordError
from fanlight.core.roles import ROLES
from fanlight.store import audit, state
from fanlight.store.database import Store

MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 200
SESSION_SECONDS = 12 * HOUR
FAILURE_SECONDS = 300
MAX_FOR_BOTH, MAX_FROM_ADDRESS, MAX_FOR_NAME = 5, 20, 50  # wrong passwords; so one guesser cannot lock the owner out


@dataclass(frozen=True)
class Account:
    """Someone who may sign in."""

    name: str | None  # none for whoever opened the first start's link
    role: str


def digest(token: str) -> str:
    """A token as it is stored. Tokens are long and random, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _typed(password: str) -> str:
    """One spelling of a password: keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFKC", password)


def _hash(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH or not password.isprintable():
        raise RecordError(f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters, on one line")
    return generate_password_hash(_typed(password))


def _stored_name(store: Store, name: str) -> str | None:
    """An account's own spelling of its name, which is found in either case."""
    sql = "select name from accounts where lower(name) = lower(?)"
    return store.db.value(sql, [name.strip()]) if name.isprintable() else None


def _require(store: Store, name: str) -> str:
    if not (stored := _stored_name(store, name)):
        raise RecordError(f"There is no account {name!r}; `fanlight accounts list` shows them")
    return stored


def listing(store: Store) -> list[Account]:
    return store.db.records(Account, "select name, role from accounts order by lower(name)")


def add(store: Store, name: str, role: str, password: str) -> None:
    if not 0 < len(name := name.strip()) <= 64 or not name.isprintable() or role not in ROLES:
        raise RecordError(f"An account needs a name of 1 to 64 characters, and one of the roles {', '.join(ROLES)}")
    hashed = _hash(password)
    with store.writing():
        if role != "admin" and not store.db.count("accounts"):
            raise RecordError("The first account must be an admin")
        if _stored_name(store, name):
            raise RecordError(f"There is already an account {name!r}")
        store.db.insert("accounts", [{"name": name, "role": role, "password_hash": hashed}])
        store.db.execute("delete from sessions where account is null")
        audit.note(store, f"account {name} added as {role}")


def reset(store: Store, name: str, password: str) -> None:
    """Set a new password. It also signs them out everywhere, and ends their tokens."""
    hashed = _hash(password)
    with store.writing():
        name = _require(store, name)
        store.db.execute("update accounts set password_hash = ? where name = ?", [hashed, name])
        store.db.execute("delete from sessions where account = ?", [name])
        audit.note(store, f"password of {name} changed")


def remove(store: Store, name: str) -> None:
    with store.writing():
        store.db.execute("delete from accounts where name = ?", [name := _require(store, name)])
        if not store.db.count("accounts", "role = 'admin'"):
            raise RecordError("That is the last admin; add another first")
        audit.note(store, f"account {name} removed")


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())


def verify(store: Store, name: str, password: str, address: str = "") -> str | None:
    """The account's name, if the password is right. An unknown name takes as long to refuse as a wrong password."""
    attempt = _count_attempt(store, digest(name.strip().lower()), address)
    known = _stored_name(store, name)
    hashed = store.db.value("select password_hash from accounts where name = ?", [known]) if known else None
    if not check_password_hash(hashed or _decoy(), _typed(password)):
        return None
    store.db.execute("delete from sign_in_failures where id = ?", [attempt])
    return known


def _count_attempt(store: Store, name_hash: str, address: str) -> str:
    """Count an attempt as a failure before it is checked, so that several processes cannot each allow a last one."""
    now = time.time()
    with store.writing():
        store.db.execute(
            "delete from sign_in_failures where time not between ? and ?", [now - FAILURE_SECONDS, now + 60]
        )
        for where, limit in (
            ("name_hash = :name and address = :address", MAX_FOR_BOTH),
            ("address = :address", MAX_FROM_ADDRESS),
            ("name_hash = :name", MAX_FOR_NAME),
        ):
            if store.db.count("sign_in_failures", where, {"name": name_hash, "address": address}) >= limit:
                raise RateLimitError("Too many wrong passwords. Wait five minutes")
        row = {"id": (attempt := secrets.token_hex(16)), "time": now, "name_hash": name_hash, "address": address}
        store.db.insert("sign_in_failures", [row])
    return attempt


def new_first_link(store: Store) -> str | None:
    """While there are no accounts: a token that signs in the first to use it. It ends any earlier one."""
    if listing(store):
        return None
    state.FIRST_LINK.set(store, digest(token := secrets.token_urlsafe(24)))
    return token


def use_first_link(store: Store, token: str) -> bool:
    with store.writing():
        if is_right := not listing(store) and secrets.compare_digest(state.FIRST_LINK.get(store), digest(token)):
            state.FIRST_LINK.clear(store)
    return is_right


def sign_in(store: Store, name: str | None, for_a_program: bool = False) -> str:
    """A new token. A program's lasts until the account's password is reset."""
    token, now = secrets.token_urlsafe(32), time.time()
    with store.writing():
        if for_a_program:
            name = _require(store, name or "")
            audit.note(store, f"token made for {name}")
        store.db.execute("delete from sessions where expires < ?", [now])
        expires = None if for_a_program else now + SESSION_SECONDS
        store.db.insert("sessions", [{"token_hash": digest(token), "account": name, "expires": expires}])
    return token


def sign_out(store: Store, token: str) -> None:
    store.db.execute("delete from sessions where token_hash = ?", [digest(token)])


def sign_everyone_out(store: Store) -> None:
    """Programs' tokens stay."""
    store.db.execute("delete from sessions where expires is not null")


def holder(store: Store, token: str) -> Account | None:
    """Whose token this is, if it is still good."""
    sql = (
        "select name, coalesce(role, 'admin') as role from sessions left join accounts on name = account"
        " where token_hash = ? and (expires is null or expires > ?)"
        " and (name is not null or not exists (select 1 from accounts))"
    )
    return store.db.record(Account, sql, [digest(token), time.time()])
