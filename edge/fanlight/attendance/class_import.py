"""Imports class lists: finds each student on record, or puts them there, and makes them a member."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date

from fanlight.attendance.class_lists import ListedClass, ListedStudent
from fanlight.attendance.membership import Days, MemberChanges, Update
from fanlight.core.errors import RecordError
from fanlight.core.text import id_key
from fanlight.store import audit, classes, erased, people
from fanlight.store.database import Store
from fanlight.store.people import Person

AddPerson = Callable[[Store, str, str], Person]


class _Undo(Exception):
    """Rolls a dry run back."""


def _find_people(
    store: Store, students: Iterable[ListedStudent], add_person: AddPerson, changes: MemberChanges
) -> dict[tuple[str, ...], str]:
    """The uid for each student's ids. An id still fits when a spreadsheet has dropped its zeros or changed its case."""
    listed = {student.ids: student for student in students}
    on_record, alike = {person.id: person.uid for person in people.listing(store)}, defaultdict[str, list[str]](list)
    for person in on_record:
        alike[id_key(person)].append(person)
    ended = erased.ended_ids(store, {person for ids in listed for person in ids} - on_record.keys())
    found = {}
    for ids, student in listed.items():
        exact = [person for person in ids if person in on_record]
        fitting = exact[:1] or alike[id_key(ids[0])]
        if len(fitting) > 1:
            raise RecordError(f"The id {ids[0]} could be {' or '.join(fitting)}; write it in full")
        if fitting:
            found[ids] = on_record[fitting[0]]
        elif ended.intersection(ids):
            changes.erased.append(ids[0])
        else:
            found[ids] = on_record[ids[0]] = add_person(store, ids[0], student.name).uid
            changes.new_people.append(ids[0])
    return found


def import_list(
    store: Store, listed: Sequence[ListedClass], add_person: AddPerson, dry_run: bool = False
) -> MemberChanges:
    """Make these the members of the classes that are listed. `add_person` puts an id and name on record."""
    with suppress(_Undo), store.writing():
        update, wanted = Update(store, "list"), dict[tuple[int, str], Days]()
        uids = _find_people(
            store, (student for each in listed for student in each.students), add_person, update.changes
        )
        ids = [update.class_named(each.name, each.code) for each in listed]
        for class_id, each in zip(ids, listed, strict=True):
            if each.teachers:
                classes.set_teachers(store, class_id, each.teachers, "list")
            for student in sorted(each.students, key=lambda student: student.last or date.max):
                if uid := uids.get(student.ids):
                    wanted[class_id, uid] = student.first, student.last
        update.apply(classes.members_of(store, ids), wanted)
        audit.note(store, f"class list imported: {len(update.changes.joined)} join, {len(update.changes.left)} leave")
        if dry_run:
            raise _Undo
    return update.changes
