"""Takes a door's upload. Whatever is sent twice is stored once."""

from dataclasses import replace

from pydantic import ValidationError

from fanlight.core.errors import RefusedError
from fanlight.core.settings import Settings
from fanlight.gallery import corrections
from fanlight.hub import fleet_settings, restores
from fanlight.store import count_shares, counts, doors, erased, held_hits, hits, marks_due, people, retention_clock
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.store.hits import Hit
from fanlight.store.people import Person
from fanlight.sync import coverage, wire


def take(store: Store, door: Door, upload: wire.Upload, settings: Settings) -> wire.Receipt:
    """Store an upload's hits, corrections, counts and erasures, all or nothing."""
    records, refused = {}, {}
    for index, record in enumerate(upload.letters):
        try:
            records[index] = wire.HitRecord.model_validate(record)
        except ValidationError as error:
            refused[index] = wire.fault(error)
    changes_gallery = bool(upload.erased) or any(record.kind == "withdrawn" for record in records.values())
    releases = any(record.hit.released for record in records.values())  # an admin may be confirming the same hit
    with store.writing(exclusive=changes_gallery or releases):
        door = doors.hold(store, door)  # so that one door's uploads take turns
        if not (is_behind := upload.acked > door.received):
            restores.take_proofs(store, upload.erased)
            if upload.expression_counts or any(record.hit.expression for record in records.values()):
                settings = fleet_settings.with_expressions_of(store, settings, door.name)
            refused |= _Intake(store, door, settings).take(records)
            _take_counts(store, door, upload, settings.expressions.enabled)
            note_received(store, door, upload.acked, upload.through)
            if upload.coverage:
                coverage.take(store, door.name, upload.coverage)
    if is_behind:
        restores.notice(store, door.name)
        return wire.Receipt(stamp=upload.stamp, restored=True)
    return wire.Receipt(stamp=upload.stamp, refused=dict(sorted(refused.items())))


def _take_counts(store: Store, door: Door, upload: wire.Upload, with_expressions: bool) -> None:
    if upload.counts or upload.expression_counts:
        first = door.first_series or doors.note(store, door, first_series=upload.series).first_series
        series, passers = count_shares.Series(door.name, upload.series, upload.series == first), dict(upload.passers)
        of_passages = [(*row, passers.get(row[0], 0)) for row in upload.counts]
        count_shares.take(store, series, of_passages, upload.expression_counts if with_expressions else [])


def note_received(store: Store, door: Door, acked: int, through: int) -> None:
    """Remember how much of its outbox a door has sent. One with nothing `acked` may be counting from the start."""
    if through:
        doors.note(store, door, received=max(through, door.received) if acked else through)


class _Intake:
    """One upload's records of hits. What they need is read at once, and new hits are written together."""

    def __init__(self, store: Store, door: Door, settings: Settings) -> None:
        self._store, self._door, self._settings = store, door, settings
        self._new, self._thumbnails = dict[str, Hit](), dict[str, bytes]()

    def take(self, records: dict[int, wire.HitRecord]) -> dict[int, str]:
        """Store the records. Returns the reason for each that was refused."""
        if not records:
            return {}
        store, refused = self._store, {}
        ids, uids = {each.hit.id for each in records.values()}, {each.hit.person for each in records.values()}
        self._now = retention_clock.read(store)
        self._people = people.in_groups(store, uids, self._door.groups + self._door.past_groups)
        self._stored = {hit.id: hit for hit in hits.with_ids(store, ids)}
        self._erased = erased.among(store, ids | uids)  # read last, so that what has just been erased is here
        for index, record in records.items():
            try:
                self._take(record)
            except RefusedError as error:
                refused[index] = str(error)
        self._save_new()
        return refused

    def _take(self, record: wire.HitRecord) -> None:
        sent = record.hit
        if sent.id in self._erased or sent.person in self._erased:
            return
        if not (person := self._people.get(sent.person)):
            raise RefusedError("the hub has no such person for this door")
        if (stored := self._stored.get(sent.id)) and stored.door != self._door.name:
            raise RefusedError("that id belongs to another door's hit")
        if record.kind == "withdrawn":
            self._withdraw(sent, person, stored)
        elif stored:
            self._correct(stored, sent)
        elif person.consent_state != "given" and (sent.time >= person.consented_at or not sent.clock_trusted):
            self._uncount(sent)  # the door had not yet heard
        else:
            self._add(record, person)
        if sent.released:
            self._save_new()
            held_hits.note_door_knows(self._store, sent.id)

    def _add(self, record: wire.HitRecord, person: Person) -> None:
        sent = record.hit
        self._stored[sent.id] = self._new[sent.id] = Hit(
            **sent.model_dump(exclude={"person", "clock_trusted", "expression"}),
            person=person.id,
            retention_time=self._now - record.age,
            doubted=None if sent.clock_trusted else "",
            expression=sent.expression if self._settings.expressions.enabled else None,
            door=self._door.name,
        )
        if record.thumbnail and (person.consent_state != "withdrawn" or person.delete_faces_at):
            self._thumbnails[sent.id] = record.thumbnail

    def _correct(self, stored: Hit, sent: wire.SentHit) -> None:
        """Apply a door's corrections to a hit. They go one way only, so their order does not matter."""
        hit = replace(stored, confirmed=stored.confirmed or sent.confirmed)
        if sent.released and not stored.held:  # the first release stored it without knowing
            hit = replace(hit, released=True)
        if sent.clock_trusted and not stored.clock_trusted:
            hit = replace(hit, time=sent.time, doubted=None)
        if hit != stored:
            self._save_new()
            hits.save(self._store, [hit])
            self._stored[hit.id] = hit
        if hit.held and sent.released:
            self._stored[hit.id] = corrections.release(self._store, hit, self._settings.listeners)

    def _withdraw(self, sent: wire.SentHit, person: Person, stored: Hit | None) -> None:
        self._save_new()
        self._erased.add(sent.id)
        if not sent.held:
            corrections.raise_min_score(self._store, person.id, sent.score)
        if stored:
            corrections.withdraw(self._store, stored, self._settings.listeners)
        else:  # it never came; or it has expired, and its mark has not
            self._uncount(sent)
            marks_due.add(self._store, [(person.id, sent.time)], withdrawn=True)

    def _uncount(self, sent: wire.SentHit) -> None:
        """Correct the counts for a hit that is not stored. The door counted it as named, unless it was held."""
        if not sent.held and not sent.released:
            counts.withdraw(self._store, sent.id, sent.time, self._door.name, sent.entered)

    def _save_new(self) -> None:
        hits.save(self._store, new := list(self._new.values()), self._thumbnails)
        if self._settings.listeners:
            hits.queue(self._store, "hit", new, self._settings.listeners)
        self._new, self._thumbnails = {}, {}
