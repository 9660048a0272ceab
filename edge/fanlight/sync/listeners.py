"""Sends the outbox on to other systems: at least once, and each event with an id to know a repeat by."""

import json
from typing import Any, Protocol

from sqlite_utils import Database

from fanlight.core.checks import Check
from fanlight.core.clock import iso_time
from fanlight.core.errors import RefusedError, SyncError
from fanlight.core.settings import Settings
from fanlight.store import outbox
from fanlight.store.database import Store
from fanlight.store.workers import Worker
from fanlight.sync.uplink import backlog_check

NAMES = {"mqtt": "MQTT", "webhook": "Webhook"}


class Sender(Protocol):
    def connect(self) -> None: ...

    def send(self, event: dict[str, Any]) -> None: ...

    def close(self) -> None: ...


class Listener:
    def __init__(self, destination: str, settings: Settings, own_name: str) -> None:
        self.destination, self._own_name = destination, own_name
        self._sender: Sender
        if destination == "mqtt":
            from fanlight.sync.mqtt import Broker

            self._sender = Broker(settings.mqtt, own_name)
        else:
            from fanlight.sync.webhook import Webhook

            self._sender = Webhook(settings.webhook)
        self.worker = Worker(NAMES[destination], self.round, 0.25)

    def round(self, store: Store) -> None:
        self._sender.connect()
        while True:
            with store.reading() as db:  # one at a time, so that an erasure stops the very next
                if not (letters := outbox.waiting(db, self.destination, 1)):
                    return
            try:
                if event := self._event(store, letter := letters[0]):
                    self._sender.send(event)
            except SyncError as error:
                with store.writing() as db:
                    if isinstance(error, RefusedError):
                        outbox.refuse(db, letter.sequence, str(error))
                        continue
                    outbox.postpone(db, letter.sequence)
                raise
            with store.writing() as db:
                outbox.remove(db, [letter.sequence])

    def _event(self, store: Store, letter: outbox.OutboxRecord) -> dict[str, Any] | None:
        """None if its person has gone meanwhile."""
        try:
            with store.reading() as db:
                return self._from_record(db, letter)
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise RefusedError("the record is damaged") from error

    def _from_record(self, db: Database, letter: outbox.OutboxRecord) -> dict[str, Any] | None:
        record = json.loads(letter.record)
        event = {"id": record["id"], "time": iso_time(record["time"]), "door": record["door"] or self._own_name}
        if letter.kind == "alert":
            return {"event_type": record["what"]} | event
        if letter.kind == "withdrawn":
            return {"event_type": "withdrawn"} | event
        for person, name in db.execute("select id, name from people where uid = ?", [letter.person]).fetchall():
            details = {"score": round(record["score"], 4), "expression": record["expression"]}
            return {
                "event_type": "hit",
                **event,
                "person": person,
                "name": name,
                **details,
                "clock_trusted": bool(record["clock_trusted"]),
            }
        return None

    def check(self, store: Store) -> Check:
        return backlog_check(store, self.worker.name, self.destination, self.worker.last_error)

    def close(self) -> None:
        self._sender.close()
