"""Who may sign in to the page, and who is signed in."""

import hashlib
import secrets
import time
import unicodedata
from dataclasses import dataclass
from functools import cache

from fanlight.core.clock import HOUR
from fanlight.core.errors import RecordError
from fanlight.core.roles import ROLES, User
from fanlight.store import audit, external_sessions, sign_in_failures, state
from fanlight.store.database import Store

MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 200
SESSION_SECONDS = 12 * HOUR
REPEAT_SECONDS = 10  # within which the second of two taps on a button arrives


@dataclass(frozen=True)
class Account:
    """Someone who may sign in with a password."""

    name: str
    role: str


def digest(token: str) -> str:
    """A token as it is stored. Tokens are long and random, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _typed(password: str) -> str:
    """One spelling of a password: keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFKC", password)


def _hash(password: str) -> str:
    from werkzeug.security import generate_password_hash  # a door with no page need not load Werkzeug

    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH or not password.isprintable():
        raise RecordError(f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters, on one line")
    return generate_password_hash(_typed(password))


def _stored_name(store: Store, name: str) -> str | None:
    """An account's own spelling of its name, which is found in either case."""
    sql = "select name from accounts where lower(name) = lower(?)"
    return store.db.value(sql, [name.strip()]) if name.isprintable() else None


def _require(store: Store, name: str) -> str:
    if not (stored := _stored_name(store, name)):
        raise RecordError(f"There is no account {name!r}")
    return stored


def listing(store: Store) -> list[Account]:
    return store.db.records(Account, "select name, role from accounts order by lower(name)")


def find(store: Store, name: str) -> Account | None:
    stored = _stored_name(store, name)
    return store.db.record(Account, "select name, role from accounts where name = ?", [stored]) if stored else None


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise RecordError(f"A role is one of {', '.join(ROLES)}")


def _check_an_admin_is_left(store: Store) -> None:
    if not store.db.count("accounts", "role = 'admin'"):
        raise RecordError("That is the last admin; add another first")


def add(store: Store, name: str, role: str, password: str, link_token: str | None = None) -> None:
    """Add an account. That ends the first link's sign-in, unless it is given as `link_token` to become this one's."""
    if not 0 < len(name := name.strip()) <= 64 or not name.isprintable():
        raise RecordError("An account needs a name of 1 to 64 characters")
    _check_role(role)
    hashed = _hash(password)
    with store.writing():
        if role != "admin" and not store.db.count("accounts"):
            raise RecordError("The first account must be an admin")
        if _stored_name(store, name):
            raise RecordError(f"There is already an account {name!r}")
        store.db.insert("accounts", [{"name": name, "role": role, "password_hash": hashed}])
        store.db.execute("delete from sessions where account is null")
        if link_token:
            _keep(store, link_token, name, SESSION_SECONDS)
        audit.note(store, f"account {name} added as {role}")


def reset(store: Store, name: str, password: str, own_token: str | None = None) -> None:
    """Set a new password. It ends their sign-ins and tokens; the one that asked for it, only after a moment."""
    hashed = _hash(password)
    with store.writing():
        name = _require(store, name)
        if own_token and _is_password_of(store, name, password):
            return  # the form was sent twice, and the sign-in that the first answer gave must stay
        store.db.execute("update accounts set password_hash = ? where name = ?", [hashed, name])
        store.db.execute("delete from sessions where account = ?", [name])
        if own_token:
            _keep(store, own_token, name, REPEAT_SECONDS)
        audit.note(store, f"password of {name} changed")


def set_role(store: Store, name: str, role: str) -> None:
    """Give an account another role. It holds at once, for its sign-ins and tokens too."""
    _check_role(role)
    with store.writing():
        name = _require(store, name)
        if store.db.execute("update accounts set role = ? where name = ? and role != ?", [role, name, role]):
            _check_an_admin_is_left(store)
            audit.note(store, f"account {name} is now {role}")


def remove(store: Store, name: str) -> None:
    with store.writing():
        store.db.execute("delete from accounts where name = ?", [name := _require(store, name)])
        _check_an_admin_is_left(store)
        audit.note(store, f"account {name} removed")


@cache
def _decoy() -> str:
    return _hash(secrets.token_hex())


def _is_password_of(store: Store, name: str | None, password: str) -> bool:
    from werkzeug.security import check_password_hash

    hashed = store.db.value("select password_hash from accounts where name = ?", [name]) if name else None
    return check_password_hash(hashed or _decoy(), _typed(password))


def verify(store: Store, name: str, password: str, address: str = "") -> str | None:
    """The account's name, if the password is right. An unknown name takes as long to refuse as a wrong password."""
    attempt = sign_in_failures.add(store, digest(name.strip().lower()), address)
    known = _stored_name(store, name)
    if not _is_password_of(store, known, password):
        return None
    sign_in_failures.remove(store, attempt)
    return known


def new_first_link(store: Store) -> str | None:
    """A token that signs in the first to use it, while there are no accounts. It ends any earlier one."""
    if listing(store):
        return None
    state.FIRST_LINK.set(store, digest(token := secrets.token_urlsafe(24)))
    return token


def is_first_link(store: Store, token: str) -> bool:
    return not listing(store) and secrets.compare_digest(state.FIRST_LINK.get(store), digest(token))


def use_first_link(store: Store, token: str) -> bool:
    with store.writing():
        if is_right := is_first_link(store, token):
            state.FIRST_LINK.clear(store)
    return is_right


def sign_in(store: Store, name: str | None, for_a_program: bool = False) -> str:
    """A new token for an account. A program's lasts until the account's password is reset."""
    token = secrets.token_urlsafe(32)
    with store.writing():
        if for_a_program:
            name = _require(store, name or "")
            audit.note(store, f"token made for {name}")
        store.db.execute("delete from sessions where expires < ?", [time.time()])
        _keep(store, token, name, None if for_a_program else SESSION_SECONDS)
    return token


def _keep(store: Store, token: str, name: str | None, seconds: float | None) -> None:
    """Make a token this account's, for so long or with no end."""
    expires = None if seconds is None else time.time() + seconds
    store.db.upsert("sessions", "token_hash", {"token_hash": digest(token), "account": name, "expires": expires})


def sign_in_external(store: Store, user: User, seconds: float = SESSION_SECONDS) -> str:
    """A new token for someone who has no account here."""
    external_sessions.add(store, digest(token := secrets.token_urlsafe(32)), user, seconds)
    return token


def sign_out(store: Store, token: str) -> None:
    with store.writing():
        store.db.execute("delete from sessions where token_hash = ?", [digest(token)])
        external_sessions.end(store, digest(token))


def sign_everyone_out(store: Store) -> None:
    """End every sign-in. Programs' tokens stay."""
    store.db.execute("delete from sessions where expires is not null")
    external_sessions.end_all(store)


def holder(store: Store, token: str) -> User | None:
    """Whose token this is, if it is still good."""
    sql = (
        "select name, coalesce(role, 'admin') from sessions left join accounts on name = account"
        " where token_hash = ? and (expires is null or expires > ?)"
        " and (name is not null or not exists (select 1 from accounts))"
    )
    own = [User(name, (role,)) for name, role in store.db.rows(sql, [digest(token), time.time()])]
    return next(iter(own or external_sessions.find(store, digest(token))), None)
