"""Brings the members of classes into line with a roster, a class list or a change by hand."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from fanlight.core.clock import DAY, local_time
from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, name_key, searchable, tidy
from fanlight.store import audit, classes, lessons, marks, marks_due, people
from fanlight.store.classes import ALWAYS, NEVER, Member, SchoolClass, Source
from fanlight.store.database import Store
from fanlight.store.people import Person

MINUTE = timedelta(minutes=1)
Days = tuple[date | None, date | None]  # the first and the last in a class, where a list gives them


@dataclass
class MemberChanges:
    """What an import did. Those who joined and left are given by class and id."""

    new_classes: list[str] = field(default_factory=list)
    joined: list[tuple[str, str]] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)
    new_people: list[str] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)  # listed, but not brought back

    def sentences(self) -> list[str]:
        lines = [
            f"Classes: {len(self.new_classes):,} new. Members: {len(self.joined):,} join, {len(self.left):,} leave."
        ]
        if self.new_people:
            lines.append(f"Put on record by id and name only, so never matched: {in_short(self.new_people)}.")
        if self.erased:
            lines.append(f"Erased earlier, and not brought back: {in_short(self.erased)}.")
        return lines


def in_short(names: Sequence[str], limit: int = 20) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


class Update:
    """Applies one set of changes to the members of classes, inside a transaction."""

    def __init__(self, store: Store, source: Source) -> None:
        self._store, self._source, self.changes = store, source, MemberChanges()
        self._now = local_time(store.clock.now()).replace(second=0, microsecond=0)
        found = classes.find_all(store)
        self._classes, self._by_name = {each.id: each for each in found}, classes.by_name(found)

    def class_named(self, name: str, code: str = "") -> int:
        """The id of a class, which is made if need be."""
        if fault := fault_in(name := tidy(name)):
            raise RecordError(f"A class's name {fault}")
        held = self._by_name.get(name_key(name)) or (self._by_name.get(name_key(code)) if code else None)
        new = replace(held, code=code or held.code) if held else None
        new = new or SchoolClass(classes.id_of(name), name, code, self._store.clock.now())
        if new != held:
            classes.save(self._store, new)
            self._classes[new.id], self._by_name[name_key(name)] = new, new
            self.changes.new_classes += [] if held else [name]
        return new.id

    def apply(self, held: Iterable[Member], wanted: Mapping[tuple[int, str], Days]) -> None:
        """Of the stays that are `held`, end those that this source began and no longer lists. Begin the missing."""
        stays = defaultdict[tuple[int, str], list[Member]](list)
        for member in held:
            stays[member.class_id, member.person].append(member)
        saved, dropped, joined, left = list[Member](), list[Member](), [], []
        for key in [*wanted, *(key for key in stays if key not in wanted)]:
            last = stays[key][-1] if stays[key] else None
            is_member = last is not None and last.until > self._now
            if key in wanted:
                if (member := self._begun(key, stays[key], wanted[key])) != last:
                    saved.append(member)
                    joined += [key] if not is_member and member.until > self._now else []
            elif last and is_member and self._source in (last.source, "hand"):
                ended = self._ended(last)
                (saved if ended.since < ended.until else dropped).append(ended)
                left.append(key)
        classes.save_members(self._store, saved)
        classes.delete_members(self._store, [member.id for member in dropped])
        marks.delete_outside(self._store, saved)
        self._follow_up(saved, dropped)
        ids = {each.uid: each.id for each in people.with_uids(self._store, {uid for _, uid in joined + left})}
        for keys, listed in ((joined, self.changes.joined), (left, self.changes.left)):
            listed += [(self._classes[class_id].name, ids[uid]) for class_id, uid in keys]

    def _is_being_set_up(self, class_id: int) -> bool:
        return self._store.clock.now() - self._classes[class_id].added_at < DAY

    def _begun(self, key: tuple[int, str], stays: list[Member], days: Days) -> Member:
        """Their present stay, or a new one. Without a date, someone who joins is on the registers from today."""
        first, last = (datetime.combine(day, time()) if day else None for day in days)
        until = last + timedelta(days=1) if last else NEVER
        today = self._now.replace(hour=0, minute=0)
        if stays and (stays[-1].until >= today or (first or until) <= stays[-1].until):
            floor = stays[-2].until if len(stays) > 1 else ALWAYS
            if self._source != stays[-1].source and stays[-1].until > self._now and not any(days):
                return stays[-1]  # a source without dates does not undo another's
            changed = replace(stays[-1], since=max(first or stays[-1].since, floor), until=until)
            return changed if changed == stays[-1] else self._with_marks(changed)
        since = first or (ALWAYS if self._is_being_set_up(key[0]) or until <= today else today)
        since = max([since, *(stay.until for stay in stays)])
        return Member(classes.member_id(*key, stays[-1].id if stays else 0), *key, since, until, self._source)

    def _ended(self, member: Member) -> Member:
        """End a stay.

        They keep the lessons that they have had, unless the class is only being set up and they have no marks.
        """
        until = member.since if self._is_being_set_up(member.class_id) else max(self._now, member.since)
        return self._with_marks(replace(member, until=until))

    def _with_marks(self, member: Member) -> Member:
        """The stay, widened so that it loses no mark of a lesson that has begun."""
        if not (span := marks.marked_span(self._store, member.id, self._now + MINUTE)):
            return member
        return replace(member, since=min(member.since, span[0]), until=max(member.until, span[1] + MINUTE))

    def _follow_up(self, saved: list[Member], dropped: list[Member]) -> None:
        if not lessons.any_on_record(self._store):
            return
        lessons.recount(self._store, lessons.Filter(classes={member.class_id for member in saved + dropped}))
        by_start = defaultdict[datetime, set[str]](set)
        for member in saved:
            by_start[member.since].add(member.person)
        for since, uids in by_start.items():
            marks_due.add_for_people(self._store, uids, since.timestamp(), NEVER.timestamp())


def set_classes(store: Store, names: Mapping[str, Collection[str]], source: Source = "roster") -> MemberChanges:
    """Put each person, by id, in the classes of these names. Ids that are not on record are passed over."""
    with store.writing():
        update, listed = Update(store, source), people.with_ids(store, names)
        wanted: dict[tuple[int, str], Days] = {
            (update.class_named(name), person.uid): (None, None) for person in listed for name in names[person.id]
        }
        update.apply(classes.stays_of(store, [person.uid for person in listed]), wanted)
        if update.changes.joined or update.changes.left:
            audit.note(store, f"classes set: {len(update.changes.joined)} join, {len(update.changes.left)} leave")
    return update.changes


def change_by_hand(store: Store, class_name: str, ids: Collection[str], join: bool) -> MemberChanges:
    """Add people to a class, which is made if need be, or take them out of one."""
    with store.writing():
        update, uids = Update(store, "hand"), {people.require(store, person).uid for person in ids}
        class_id = update.class_named(class_name) if join else classes.require(store, class_name).id
        held = [member for member in classes.members_of(store, [class_id]) if member.person in uids]
        update.apply(held, {(class_id, uid): (None, None) for uid in uids if join})
        for name, person in update.changes.joined + update.changes.left:
            audit.note(store, f"{'joined' if join else 'left'} the class {name}", person)
    return update.changes


def add_newcomers(store: Store) -> None:
    """Put whoever is new on record in the classes that take everyone."""
    if classes.missing_from_everyone(store):
        with store.writing():
            missing = classes.missing_from_everyone(store)
            Update(store, "hand").apply([], dict.fromkeys(missing, (None, None)))


def set_teachers(store: Store, of: SchoolClass, names: Iterable[str]) -> None:
    with store.writing():
        classes.set_teachers(store, of.id, names, "hand")
        audit.note(store, f"teachers of {of.name} changed")


def present_members(store: Store, class_id: int) -> list[Person]:
    """Those who are in a class now, in order of name."""
    now = local_time(store.clock.now())
    uids = [member.person for member in classes.members_of(store, [class_id]) if member.until > now]
    return sorted(people.with_uids(store, uids), key=lambda person: searchable(person.name))


def listing(store: Store, among: Collection[int] | None = None) -> list[dict[str, Any]]:
    """The classes, as the command, the page and the API give them."""
    teachers = classes.teachers(store, among)
    return [
        {"class": each.name, "code": each.code or None, "members": each.members, "lessons": each.lessons}
        | {"teachers": teachers.get(each.id, [])}
        for each in classes.listing(store, local_time(store.clock.now()), among)
    ]
