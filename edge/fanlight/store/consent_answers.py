"""What the site has said that the headings and wordings of its rosters mean."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from fanlight.core.clock import iso_time
from fanlight.store import audit
from fanlight.store.connection import as_row
from fanlight.store.database import Store

Kind = Literal["heading", "wording"]


@dataclass(frozen=True)
class Answer:
    """What one heading or wording means, and who said so."""

    kind: Kind
    key: str  # shared by the texts that differ only in case, spacing, dates and numbers
    text: str
    meaning: str
    time: float = field(default_factory=time.time)
    actor: str = field(default_factory=audit.who)

    def as_json(self) -> dict[str, Any]:
        said = {"kind": self.kind, "text": self.text, "meaning": self.meaning}
        return said | {"time": iso_time(self.time), "actor": self.actor}


def listing(store: Store) -> list[Answer]:
    return store.db.records(Answer, "select * from consent_answers order by kind, key")


def remember(store: Store, answers: Iterable[Answer]) -> None:
    """Store answers. One that repeats what is remembered changes nothing, so the first to say it stays on record."""
    with store.writing():
        held = {(each.kind, each.key): each.meaning for each in listing(store)}
        for answer in answers:
            if held.get((answer.kind, answer.key)) != answer.meaning:
                held[answer.kind, answer.key] = answer.meaning
                store.db.upsert("consent_answers", "kind, key", as_row(answer))
                audit.note(store, f"a roster's {answer.kind} taken to mean {answer.meaning}")


def forget(store: Store, key: str) -> bool:
    """Delete an answer. Returns whether there was one."""
    with store.writing():
        if found := bool(store.db.execute("delete from consent_answers where key = ?", [key])):
            audit.note(store, "the meaning of a roster's heading or wording forgotten")
    return found
