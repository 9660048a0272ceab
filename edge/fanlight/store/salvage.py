"""What a new or restored database takes over from the one whose place it takes. Both are SQLite files."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from fanlight.core.machine import LOW_DISK
from fanlight.store import lessons, marks, retention_clock, state
from fanlight.store.connection import Row, from_row
from fanlight.store.damaged_database import DamagedDatabase, copy_rows
from fanlight.store.database import Store
from fanlight.store.sqlite import UPLOAD_TABLES, SqliteConnection, schema

Value = TypeVar("Value")
COUNT_TABLES = ("counts", "expression_counts", "count_shares", "withdrawn_hits", "released_hits")
HIT_TABLES = ("outbox", "hits", *COUNT_TABLES, "marks", "marks_due", "thumbnails")
# Made anew, or taken over in a way of their own. Every other table is copied as it is.
NOT_COPIED = (*HIT_TABLES, "facts", "faces", "templates", "clusters", "gallery", "history", "arriving", "unscrubbed")
# Not the place in the hub's changes: without it, the door asks for the whole gallery.
SITE_STATE: tuple[state.Key, ...] = (
    state.ZONE,
    state.ENTRY_LINE,
    state.KEEP_DAYS,
    state.REVOKED_AT,
    state.KEEP_MARKS_DAYS,
    state.RETENTION_CLOCK,
    state.GALLERY_FRESH_SINCE,
    state.PROOF_KEY,
    state.EARLIER_PROOF_KEYS,
)


class Salvage:
    """Moves what can be read of an old database into a new store."""

    def __init__(self, old: DamagedDatabase, store: Store) -> None:
        assert isinstance(store.db, SqliteConnection)
        self._old, self._store, self._db = old, store, store.db
        self.harmed = old.harmed
        self._state = {row["name"]: row["value"] for row in old.rows("facts")}

    def value(self, key: state.Key[Value]) -> Value:
        """One of the old database's single values."""
        with suppress(KeyError, IndexError, TypeError, ValueError):
            return key.decode(json.loads(self._state[key.name]))
        return key.default

    def records(self, kind: type[Value], table: str) -> Iterator[Value]:
        """The records of one of the old database's tables."""
        for row in self._old.rows(table):
            try:
                yield from_row(kind, row)
            except (KeyError, TypeError, ValueError):
                self.harmed.add(table)

    def erasures(self) -> dict[str, str | None]:
        return {row["uid"]: row["proof"] for row in self._old.rows("erased") if row["uid"]}

    def tables(self, *names: str) -> None:
        """Take over the rows of these tables that are missing here, and that belong to something that is here."""
        for table in names:
            copy_rows(self._db, table, self._old.rows(table))

    def everything(self) -> None:
        """Fill a door's empty database. The hub's photos are left: it sends them quicker than templates are made."""
        for key in SITE_STATE:
            key.set(self._store, self.value(key))
        self.tables(*(table for table in schema() if table not in (*NOT_COPIED, *UPLOAD_TABLES)))
        copy_rows(self._db, "faces", self._own_faces())
        self.hits()

    def memberships(self) -> None:
        """Whoever has left a group stays out of it, and whoever has joined one for the first time stays in."""
        self.tables("memberships")
        left = [(row["person"], row["name"]) for row in self._old.rows("memberships") if not row["current"]]
        self._db.execute_many("update memberships set current = false where person = ? and name = ? and current", left)

    def hits(self) -> bool:
        """Take over the hits, with their counts, marks and places in the outbox. Returns whether all could be read."""
        store, old, db = self._store, self._old, self._db
        now = retention_clock.tick(store)
        ahead = now - retention_clock.advanced(self.value(state.RETENTION_CLOCK), store.clock)[0].lived
        state.LAST_HIT.set(store, max(self.value(state.LAST_HIT), state.LAST_HIT.get(store)))
        state.COUNT_SERIES.set(store, self.value(state.COUNT_SERIES) or state.COUNT_SERIES.get(store))
        queued = set(db.rows("select destination, kind, record from outbox"))

        def aged(rows: Iterable[Row]) -> Iterable[Row]:
            return (row | {"lived": min((row["lived"] or 0) + ahead, now)} for row in rows)

        waiting = (row for row in old.rows("outbox") if (row["destination"], row["kind"], row["record"]) not in queued)
        copy_rows(db, "outbox", (row | {"sequence": None} for row in aged(waiting)))
        present = self.present_ids()
        # A hit that is held here may have been confirmed there, and then gives way to that copy.
        released = [[row["id"]] for row in old.rows("released_hits")]
        db.execute_many("delete from hits where held and id = ?", released)
        copy_rows(db, "hits", (hit | {"person": present.get(hit["person"])} for hit in aged(old.rows("hits"))))
        for table in COUNT_TABLES:
            copy_rows(db, table, old.rows(table), "replace")
        self._registers()
        copy_rows(db, "thumbnails", self._thumbnails())
        return not self.harmed & {"people", *HIT_TABLES}

    def _registers(self) -> None:
        """Take over the marks, with the classes and lessons that they need.

        The camera's mark never takes the place of one that is here, which staff may have made.
        """
        self.tables("classes", "class_members", "door_places", "door_watches")
        class_of, marked = dict(self._db.rows("select member, class_id from class_members")), set()

        def noted(by_staff: bool) -> Iterator[Row]:
            for row in self._old.rows("marks"):
                if (row["marked_by"] is not None) == by_staff:
                    marked.add((class_of.get(row["member"]), row["starts"]))
                    yield row

        copy_rows(self._db, "marks", noted(by_staff=False))
        copy_rows(self._db, "marks", noted(by_staff=True), "replace")
        held = self._old.rows("lessons")
        copy_rows(self._db, "lessons", (row for row in held if (row["class_id"], row["starts"]) in marked))
        copy_rows(self._db, "marks_due", (row | {"id": None} for row in self._old.rows("marks_due")))
        marks.delete_strays(self._store)
        lessons.recount(self._store, lessons.Filter())

    def present_ids(self) -> dict[str, Any]:
        """The id that each of the old database's people has here. It goes by uid, since an id may have passed on."""
        ids = dict(self._db.rows("select uid, id from people"))
        return {person["id"]: ids.get(person["uid"]) for person in self._old.rows("people", "id", "uid")}

    def _thumbnails(self) -> Iterator[Row]:
        """Take over the thumbnails, for as long as they leave the door room to run."""
        for thumbnail in self._old.rows("thumbnails"):
            if shutil.disk_usage(self._store.folder).free < LOW_DISK:
                self.harmed.add("thumbnails")
                return
            yield thumbnail

    def _own_faces(self) -> Iterator[Row]:
        """Take over the photos that fit their checksums. Half a face would match the wrong people."""
        for face in (face for face in self._old.rows("faces") if not face["from_hub"]):
            if zlib.crc32(face["crop"] or b"") == face["checksum"]:
                yield face
            else:
                self.harmed.add("faces")


@contextmanager
def salvaging(folder: Path, store: Store) -> Iterator[Salvage]:
    """Begin a salvage from the database in `folder`, into a store that lies in a scratch folder."""
    with closing(DamagedDatabase(folder)) as old, old.up_to_date(store.folder):
        yield Salvage(old, store)
