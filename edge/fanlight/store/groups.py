"""Groups, by which a hub decides which people each door is sent."""

import difflib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, tidy
from fanlight.store import audit, people
from fanlight.store.database import Store
from fanlight.store.people import Person

EVERYONE = "everyone"


@dataclass(frozen=True)
class Group:
    """A group, with how many people are in it and how many doors take it."""

    name: str
    people: int
    doors: int


def checked(texts: Iterable[str]) -> tuple[str, ...]:
    """Groups' names as they are stored: in lower case, so that a door and a person who should share a group do."""
    names = tuple(sorted({tidy(text).lower() for text in texts}))
    for name in names:
        if fault := fault_in(name):
            raise RecordError(f"A group's name {fault}")
    return names


def or_everyone(texts: Iterable[str]) -> tuple[str, ...]:
    return checked(texts) or (EVERYONE,)


def listing(store: Store) -> list[Group]:
    """Each group that has a member or a door, and `everyone`, which comes first."""
    with store.reading():
        members = dict(store.db.rows("select name, count(*) from memberships where current group by name"))
        taken = store.db.column("select groups from doors where token_hash is not null")
    doors = Counter(name for names in taken for name in json.loads(names))
    names = [EVERYONE, *sorted({*members, *doors} - {EVERYONE})]
    return [Group(name, members.get(name, 0), doors[name]) for name in names]


def chosen(store: Store, texts: Iterable[str]) -> tuple[str, ...]:
    """Check a choice of groups: each must exist, and there must be one.

    A slip of the hand must not decide which doors someone is sent to.
    """
    if not (names := checked(texts)):
        raise RecordError("Choose at least one group")
    known = [group.name for group in listing(store)]
    if unknown := next((name for name in names if name not in known), None):
        likely = difflib.get_close_matches(unknown, known, n=1)
        raise RecordError(f"There is no group {unknown!r}" + (f" (did you mean {likely[0]!r}?)" if likely else ""))
    return names


def edited(held: Iterable[str], shown: Iterable[str], ticked: Iterable[str]) -> set[str]:
    """The groups that are held, changed only as a form was changed: someone else may have changed them meanwhile."""
    shown, ticked = set(shown), set(ticked)
    if not (wanted := (set(held) | (ticked - shown)) - (shown - ticked)):
        raise RecordError("Nothing was saved: someone else has just changed the groups, and none would be left")
    return wanted


def of(store: Store, person: Person) -> list[str]:
    return store.db.column("select name from memberships where person = ? and current order by name", [person.uid])


def save(store: Store, uid: str, names: Iterable[str], current: bool = True) -> None:
    """Write a person's groups.

    A former member's row stays, so that the group's doors hear that they left, and late hits are still taken.
    """
    now = store.clock.now()
    row = {"person": uid, "current": current, "joined_at": now, "left_at": None if current else now}
    update = "(person, name) do update set current = excluded.current, left_at = excluded.left_at"
    store.db.insert("memberships", [row | {"name": name} for name in names], update)


def assign(store: Store, person: str, names: Iterable[str]) -> list[str]:
    """Put a person in these groups and no others. Returns the groups that they are then in."""
    wanted = or_everyone(names)
    with store.writing():
        record = people.require_own(store, person)
        if (held := set(of(store, record))) != set(wanted):
            save(store, record.uid, held - set(wanted), current=False)
            save(store, record.uid, set(wanted) - held)
            audit.note(store, "groups changed", record.id)
    return list(wanted)


def join(store: Store, person: Person, names: Iterable[str]) -> None:
    """Add a person to these groups. They stay in their others."""
    with store.writing():
        if not (wanted := set(names)) <= (held := set(of(store, person))):
            assign(store, person.id, held | wanted)
