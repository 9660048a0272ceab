"""Groups, by which a hub decides which people each door is sent."""

from collections.abc import Iterable

from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, tidy
from fanlight.store import audit, people
from fanlight.store.database import Store
from fanlight.store.people import Person

EVERYONE = "everyone"


def checked(texts: Iterable[str]) -> tuple[str, ...]:
    """Groups' names as they are stored: in lower case, so that a door and a person who should share a group do."""
    names = tuple(sorted({tidy(text).lower() for text in texts}))
    for name in names:
        if fault := fault_in(name):
            raise RecordError(f"A group's name {fault}")
    return names


def or_everyone(texts: Iterable[str]) -> tuple[str, ...]:
    return checked(texts) or (EVERYONE,)


def of(store: Store, person: Person) -> list[str]:
    return store.db.column("select name from memberships where person = ? and current order by name", [person.uid])


def save(store: Store, uid: str, names: Iterable[str], current: bool = True) -> None:
    """A former member's row stays, so that the group's doors hear that they left, and late hits are still taken."""
    rows = [{"person": uid, "name": name, "current": current} for name in names]
    store.db.insert("memberships", rows, "(person, name) do update set current = excluded.current")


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
