"""The people on record, and their groups. `gallery.consent` has the rules for adding them and for their consent."""

import datetime
import itertools
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fanlight.core.errors import RecordError
from fanlight.core.text import MAX_TEXT_LENGTH, checked_text, fault_in, searchable, tidy
from fanlight.store import audit, erased, templates
from fanlight.store.connection import as_row, stored_as
from fanlight.store.database import Store

NO_LIMIT = 2**62
_PHOTOS = "(select count(*) from faces where person = people.id) as photos"
ConsentState = Literal["none", "given", "withdrawn"]


def new_uid() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Person:
    """Someone on record. They are named only while their consent is given and has not expired."""

    id: str  # the college's own; it can change
    name: str
    consent_state: ConsentState = "none"
    consent: str = ""  # the words in which that state was recorded
    consented_at: float = 0  # and when
    expires: str | None = None  # the last day on which they are matched, as YYYY-MM-DD
    min_score: float = field(default=0, metadata=stored_as("least_score"))  # raised when someone was taken for them
    uid: str = field(default_factory=new_uid)  # never changes
    from_hub: bool = False
    consent_uid: str = field(default_factory=new_uid)  # a withdrawal erases it, so no older copy can bring consent back
    consent_doubtful: bool = False  # the upgrade had to guess the state from free text, and nobody has checked it
    delete_faces_at: float | None = None  # after a withdrawal
    id_is_name: bool = False  # they were added without an id, so theirs follows their name

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < datetime.date.today().isoformat()

    @property
    def may_be_named(self) -> bool:
        return self.consent_state == "given" and not self.expired

    @property
    def has_refused(self) -> bool:
        """Whether they have said no without ever having agreed. `consent` then holds their words."""
        return not self.consented_at and bool(self.consent)

    @property
    def has_ended(self) -> bool:
        """Whether their consent is withdrawn or has expired."""
        return self.consent_state == "withdrawn" or self.expired


@dataclass(frozen=True)
class ListedPerson(Person):
    """A person as a list shows them."""

    photos: int = 0

    def as_json(self) -> dict[str, Any]:
        names = ("id", "name", "consent_state", "consent", "expires", "photos", "expired", "from_hub", "uid")
        return {name: getattr(self, name) for name in names}


def _search_text(person: Person) -> str:
    return searchable(f"{person.name} {person.id}")


def save(store: Store, person: Person) -> None:
    """Write a new or changed person. Read them in the same transaction, or another's change may be undone."""
    row = as_row(person) | {"search_text": _search_text(person)}
    row.pop("photos", None)
    with store.writing():
        store.db.upsert("people", "uid", row)
        templates.revise_clusters_of(store, person.id)


def change(store: Store, person: str, action: str, **fields: Any) -> Person:
    """Change some fields of one of this machine's own people, and note that in the audit log."""
    with store.writing():
        save(store, changed := replace(require_own(store, person), **fields))
        audit.note(store, action, changed.id)
    return changed


def change_uid(store: Store, old: str, new: str) -> None:
    """Give a door's own person the uid by which its hub turns out to know them."""
    store.db.execute("update people set uid = ? where uid = ?", [new, old])


def delete(store: Store, uids: Collection[str]) -> None:
    """Delete people, with all that refers to them. `gallery.erasure` also mends the clusters."""
    store.db.execute("delete from people where uid in ?", [list(uids)])


def find(store: Store, person: str) -> Person | None:
    """The person with this id, if there is one."""
    return None if fault_in(person := tidy(person)) else next(iter(with_ids(store, [person])), None)


def require(store: Store, person: str) -> Person:
    if not (found := find(store, person)):
        raise RecordError(f"Nobody has the id {tidy(person)!r}", hint="`fanlight people list` shows who is enrolled")
    return found


def require_own(store: Store, person: str) -> Person:
    """Someone who may be changed here. A change to one of the hub's people would be undone by the next from there."""
    if (found := require(store, person)).from_hub:
        raise RecordError(f"{found.id} comes from the hub: change or erase them there, and every door will follow")
    return found


def with_ids(store: Store, ids: Collection[str]) -> list[Person]:
    return store.db.records(Person, "select * from people where id in ?", [list(ids)])


def with_uids(store: Store, uids: Collection[str]) -> list[Person]:
    return store.db.records(Person, "select * from people where uid in ?", [list(uids)])


def with_uid(store: Store, uid: str) -> Person | None:
    return next(iter(with_uids(store, [uid])), None)


def with_consent_uids(store: Store, uids: Collection[str]) -> list[Person]:
    return store.db.records(Person, "select * from people where consent_uid in ?", [list(uids)])


def with_faces_due(store: Store) -> list[Person]:
    """Those who withdrew so long ago that their faces must now go."""
    return store.db.records(Person, "select * from people where delete_faces_at <= ?", [store.clock.now()])


def to_review(store: Store) -> list[Person]:
    return store.db.records(Person, "select * from people where consent_doubtful order by id")


def in_groups(store: Store, uids: Collection[str], groups: Collection[str]) -> dict[str, Person]:
    """Those of these people, by uid, who are in one of these groups or once were. They stay until the commit.

    The uid of a record that has been merged leads to the one that was kept.
    """
    kept = {uid: uid for uid in uids} | dict(store.db.rows("select uid, kept from merged where uid in ?", [list(uids)]))
    sql = (
        "select * from people where uid in ?"
        " and exists (select 1 from memberships where person = uid and memberships.name in ?)"
        f" order by uid {store.db.against_deletion}"
    )
    found = {person.uid: person for person in store.db.records(Person, sql, [list(kept.values()), list(groups)])}
    return {uid: found[kept[uid]] for uid in uids if kept[uid] in found}


def ids(store: Store) -> list[str]:
    return store.db.column("select id from people order by id")


def uids_from_hub(store: Store) -> list[str]:
    return store.db.column("select uid from people where from_hub")


def count(store: Store) -> int:
    return store.db.count("people")


def count_from_hub(store: Store) -> int:
    return store.db.count("people", "from_hub")


def count_to_review(store: Store) -> int:
    return store.db.count("people", "consent_doubtful")


def listing(
    store: Store, text: str = "", after: str = "", limit: int = NO_LIMIT, by_name: bool = False
) -> list[ListedPerson]:
    """The people in whose id or name each word of the text occurs, whatever its case or accents.

    They come in order of id, after the id `after`; or `by_name`, after a `place_by_name`.
    """
    words = searchable(text).split() if text.strip() else []
    if text.strip() and not words:
        return []
    order, start = ("search_text, uid", after.partition("_")[::2]) if by_name else ("id", (after,))
    fitting = f"({order}) > ({', '.join('?' * len(start))}) {' and search_text like ?' * len(words)}"
    sql = f"select people.*, {_PHOTOS} from people where {fitting} order by {order} limit ?"
    return store.db.records(ListedPerson, sql, [*start, *(f"%{word}%" for word in words), limit])


def with_words(store: Store, words: Collection[str], limit: int) -> list[Person]:
    """Those in whose id or name each of these searchable words occurs whole."""
    fitting = " and ".join(["' ' || search_text || ' ' like ?"] * len(words)) or "false"
    sql = f"select * from people where {fitting} order by search_text, uid limit ?"
    return store.db.records(Person, sql, [*(f"% {word} %" for word in words), limit])


def place_by_name(person: Person) -> str:
    return f"{_search_text(person)}_{person.uid}"


def listed(store: Store, *ids: str) -> list[ListedPerson]:
    """The people with these ids."""
    return store.db.records(
        ListedPerson, f"select people.*, {_PHOTOS} from people where id in ?", [list(map(tidy, ids))]
    )


def rename(store: Store, person: str, what: Literal["id", "name"], text: str) -> Person:
    text = checked_text(text, f"The new {what}")
    with store.writing():
        held = require(store, person)
        if what == "id":
            if find(store, text):
                raise RecordError(f"Someone already has the id {text!r}")
            _note_new_id(store, held, text)
            return change(store, held.id, "id changed", id=text, id_is_name=False)
        # Once a roster has given them another name, their id is one that the college uses.
        follows = held.id_is_name and held.id.startswith(held.name[: MAX_TEXT_LENGTH - 10])
        if (new_id := _free_id(store, held, text) if follows else held.id) != held.id:
            _note_new_id(store, held, new_id)
        return change(store, held.id, "name changed", id=new_id, name=text)


def _note_new_id(store: Store, held: Person, new_id: str) -> None:
    erased.note_former_id(store, held.uid, held.id)
    if held.consent_state == "withdrawn":
        erased.end_ids(store, held.uid, new_id)


def _free_id(store: Store, held: Person, name: str) -> str:
    """The name, with a number if it is a namesake's id, or was that of someone who withdrew or was erased."""
    numbered = (f"{name[: MAX_TEXT_LENGTH - 10]} #{number}" for number in itertools.count(2))
    return next(
        each
        for each in itertools.chain([name], numbered)
        if each == held.id or not (find(store, each) or erased.ended_ids(store, [each]))
    )
