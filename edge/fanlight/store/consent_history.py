"""Each decision about a person's consent: when, by whom, and in what words."""

from dataclasses import dataclass
from typing import Any

from fanlight.core.clock import iso_time
from fanlight.store.connection import as_row
from fanlight.store.database import Store
from fanlight.store.people import ConsentState


@dataclass(frozen=True)
class Decision:
    """One change of a person's consent."""

    person: str  # their uid
    time: float
    actor: str
    state: ConsentState
    words: str

    def as_json(self) -> dict[str, Any]:
        return {"time": iso_time(self.time), "actor": self.actor, "state": self.state, "words": self.words}


def add(store: Store, decision: Decision) -> None:
    store.db.insert("consent_history", [as_row(decision)], "do nothing")


def of(store: Store, uid: str) -> list[Decision]:
    """A person's decisions, oldest first."""
    return store.db.records(Decision, "select * from consent_history where person = ? order by time", [uid])
