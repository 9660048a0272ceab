"""Sends the outbox on to other systems: at least once, and each event with an id to know a repeat by."""

import json
from typing import Any, Protocol

from fanlight.core.checks import Check
from fanlight.core.clock import iso_time
from fanlight.core.errors import RefusedError, SyncError, UnreachableError
from fanlight.core.settings import Settings
from fanlight.store import outbox, people
from fanlight.store.database import Store
from fanlight.store.outbox import OutboxRecord
from fanlight.store.workers import Worker
from fanlight.sync.uplink import backlog_check

NAMES = {"mqtt": "MQTT", "webhook": "Webhook"}


class Sender(Protocol):
    """Delivers events to one kind of system."""

    def connect(self) -> None: ...

    def send(self, event: dict[str, Any]) -> None: ...

    def close(self) -> None: ...


class Listener:
    """Feeds one other system from the outbox."""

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
        """Send all that waits, unless another of the hub's processes is doing that."""
        if not store.leads(self.destination):
            return
        self._sender.connect()
        # One at a time, so that an erasure stops the very next.
        while store.leads(self.destination) and (waiting := outbox.waiting(store, self.destination, 1)):
            try:
                if event := self._event(store, record := waiting[0]):
                    self._sender.send(event)
            except RefusedError as error:
                outbox.refuse(store, record.sequence, str(error))
            except UnreachableError:  # it keeps its place, so that a hit stays ahead of its withdrawal
                raise
            except SyncError:
                outbox.postpone(store, record.sequence)
                raise
            else:
                outbox.remove(store, [record.sequence])

    def _event(self, store: Store, record: OutboxRecord) -> dict[str, Any] | None:
        """What is sent for a record. None if its person has gone or withdrawn meanwhile."""
        try:
            content = json.loads(record.record)
            event = {"id": content["id"], "time": iso_time(content["time"]), "door": content["door"] or self._own_name}
            if record.kind == "mark":
                return _mark_event(store, record, content)
            if record.kind != "hit":
                return {"event_type": content["what"] if record.kind == "alert" else record.kind} | event
            if not (person := people.with_uid(store, record.person or "")) or person.consent_state != "given":
                return None
            return {
                "event_type": "hit",
                **event,
                "person": person.id,
                "name": person.name,
                "score": round(content["score"], 4),
                "expression": content["expression"],
                "clock_trusted": bool(content["clock_trusted"]),
                "entered": content.get("entered", True),  # the first release queued hits without it
            }
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise RefusedError("the record is damaged") from error

    def check(self, store: Store) -> Check:
        return backlog_check(store, self.worker.name, self.destination, self.worker.last_error)

    def close(self) -> None:
        self._sender.close()


def _mark_event(store: Store, record: OutboxRecord, content: dict[str, Any]) -> dict[str, Any] | None:
    """The event for a change of a mark. Everyone on a register has marks, whether or not they consent to the camera."""
    if not (person := people.with_uid(store, record.person or "")):
        return None
    event = {"event_type": "mark", "id": content["id"], "time": iso_time(content["time"])}
    lesson = {"class": content["class"], "start": iso_time(content["start"])}
    mark = {"mark": content["mark"], "by_staff": content["by_staff"]}
    return event | lesson | {"person": person.id, "name": person.name} | mark
