"""Hits and their thumbnails: writing them, each with its place in the outbox. `hit_search` lists them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import Passage
from fanlight.store import counts, marks_due, outbox, people, retention_clock, state
from fanlight.store.connection import as_row, stored_as
from fanlight.store.database import Store

EXPIRY_BATCH = 5000  # hits in a transaction, so that other writers do not wait long
THUMBNAIL_QUALITY = 85


@dataclass(frozen=True)
class Hit:
    """One passage of someone who was named, or of a suspected photo of them."""

    id: str  # random, so that no two doors or restored backups share one
    person: str  # their id
    time: float
    score: float
    retention_time: float = field(metadata=stored_as("lived"))  # its time by the retention clock
    sequence: int = 0  # its place among its door's hits
    doubted: str | None = None  # if the clock was not trusted: the boot in which the hit was made
    expression: str | None = None  # only where the site keeps expressions with names
    door: str = ""  # at a hub
    confirmed: bool = False
    held: bool = False  # it may be of a photo or a screen, and waits for review
    entered: bool = True  # they came through the door, and did not just pass it
    released: bool = False  # it was held, and has been confirmed

    @property
    def clock_trusted(self) -> bool:
        return self.doubted is None

    def as_sent(self, uid: str) -> dict[str, Any]:
        """The hit as it leaves this machine, with its person's uid."""
        sent = vars(self) | {"person": uid, "clock_trusted": self.clock_trusted}
        return {name: value for name, value in sent.items() if name not in ("retention_time", "doubted")}


def save(store: Store, hits: Sequence[Hit], thumbnails: Mapping[str, bytes] | None = None) -> None:
    """Write new or changed hits, and the thumbnails, by hit, of those that are new."""
    with store.writing():
        store.db.upsert("hits", "id", *map(as_row, hits))
        store.db.insert("thumbnails", [{"hit": hit, "jpeg": jpeg} for hit, jpeg in (thumbnails or {}).items()])
        marks_due.add(store, [(hit.person, hit.time) for hit in hits])
        for hit in (hit for hit in hits if hit.released):
            counts.release(store, hit.id, hit.time, hit.door, hit.entered)


def record(store: Store, passage: Passage, settings: Settings) -> bool:
    """Count a passage at this door, and keep a hit if it has a name or is held. Returns whether one was kept.

    None is for someone who withdrew or was erased while they walked through.
    """
    with store.writing():
        person = people.find(store, shown) if (shown := passage.person or passage.held_for) else None
        if kept := bool(person and person.consent_state == "given"):
            _add(store, passage, settings)
        counts.add(store, passage, kept and not passage.held, settings.expressions.enabled and not passage.held)
    return kept


def _add(store: Store, passage: Passage, settings: Settings) -> None:
    clock, (sequence, latest) = store.clock, state.LAST_HIT.get(store)
    hit = Hit(
        id=people.new_uid(),
        person=passage.person or passage.held_for or "",
        # After a power cut the clock may be behind the last hit, and a list by time must still keep their order.
        time=passage.time if clock.trusted else max(passage.time, latest + 0.001),
        score=passage.score,
        retention_time=retention_clock.tick(store) - max(clock.now() - passage.time, 0),
        sequence=sequence + 1,
        doubted=None if clock.trusted else clock.boot,
        expression=passage.expression if settings.expressions.keep_with_names else None,
        held=passage.held,
        entered=passage.entered,
    )
    save(store, [hit], {} if passage.thumbnail is None else {hit.id: to_jpeg(passage.thumbnail, THUMBNAIL_QUALITY)})
    state.LAST_HIT.set(store, (hit.sequence, hit.time))
    queue(store, "hit", [hit], settings.listeners)


def queue(store: Store, kind: str, hits: Sequence[Hit], listeners: Sequence[str] = ()) -> None:
    """Put hits in the outbox for these listeners, and for the hub. A hub hears only of the people that it sent.

    A held hit goes to no listener, and waits here while the hub is too old to review it. Its record is of a kind of its
    own, so that a hub which is rolled back meanwhile refuses it.
    """
    with store.writing():
        owners = {person.id: person for person in people.with_ids(store, {hit.person for hit in hits})}
        for hit in hits:
            destinations = [*listeners, *([outbox.HUB] if owners[hit.person].from_hub else [])]
            if hit.held:
                destinations = [outbox.HUB] if outbox.HUB in destinations and state.HUB_TAKES_HELD.get(store) else []
            sent = hit.as_sent(owners[hit.person].uid)
            outbox.add(store, destinations, "held" if hit.held and kind == "hit" else kind, sent, hit.retention_time)


def queue_all_again(store: Store) -> None:
    """Queue each hit of the hub's people that is not waiting already, for a hub that has lost hits."""
    sql = (
        "select hits.* from hits join people on people.id = person where from_hub"
        " and not exists (select 1 from outbox where hit = hits.id and destination = ?) order by sequence"
    )
    with store.writing():
        queue(store, "hit", store.db.records(Hit, sql, [outbox.HUB]))


def with_ids(store: Store, ids: Collection[str]) -> list[Hit]:
    return store.db.records(Hit, "select * from hits where id in ?", [list(ids)])


def thumbnail(store: Store, hit: str) -> bytes | None:
    return store.db.value("select jpeg from thumbnails where hit = ?", [hit])


def withdraw(store: Store, hits: Iterable[Hit]) -> None:
    """Delete hits that named the wrong person. Their passages then count as strangers'."""
    with store.writing():
        for hit in hits:
            if not hit.held:
                counts.withdraw(store, hit.id, hit.time, hit.door, hit.entered)
            marks_due.add(store, [(hit.person, hit.time)], withdrawn=True)
            store.db.execute("delete from hits where id = ?", [hit.id])


def delete_thumbnail(store: Store, hit: str) -> None:
    store.db.execute("delete from thumbnails where hit = ?", [hit])


def delete_thumbnails(store: Store, person: str) -> None:
    store.db.execute("delete from thumbnails where hit in (select id from hits where person = ?)", [person])


def drop_oldest_thumbnails(store: Store, even_if_waiting: bool) -> int:
    """Make room at a door by deleting a few. Returns how many."""
    where = "true" if even_if_waiting else f"hit not in ({outbox.WAITING_FOR_HUB})"
    oldest = f"select hit from thumbnails join hits on id = hit where {where} order by lived limit 100"
    return store.db.execute(f"delete from thumbnails where hit in ({oldest})")


def expire(store: Store, oldest: float) -> int:
    """Delete the hits from before this time of the retention clock, unless the hub or a register awaits them."""
    taken = f"id not in ({outbox.WAITING_FOR_HUB}) and time not in (select time from marks_due)"
    old = f"select id from hits where lived < ? and {taken} order by lived limit ?"
    expired = 0
    while ids := store.db.column(old, [oldest, EXPIRY_BATCH]):
        expired += store.db.execute("delete from hits where id in ?", [ids])
    return expired


def correct_times(store: Store) -> None:
    """Once the clock is trusted, give this boot's earlier hits their true times. An earlier boot's stay marked."""
    clock = store.clock
    if not clock.trusted or not store.db.count("hits", "doubted = ?", [clock.boot]):
        return
    with store.writing():
        born = clock.now() - retention_clock.tick(store)
        doubted = store.db.records(Hit, "select * from hits where doubted = ? order by sequence", [clock.boot])
        save(store, corrected := [replace(hit, time=born + hit.retention_time, doubted=None) for hit in doubted])
        queue(store, "hit", corrected)
