"""The machines that have been a door, and whose data each was sent: what a breach notice needs."""

from dataclasses import dataclass
from typing import Literal

from fanlight.core.errors import RecordError
from fanlight.hub import tokens
from fanlight.store import audit, ended_tokens, holdings
from fanlight.store.database import Store
from fanlight.store.doors import Door
from fanlight.store.ended_tokens import EndedToken
from fanlight.store.holdings import Delivery, Holdings
from fanlight.store.people import NO_LIMIT


@dataclass(frozen=True)
class DoorMachine:
    """A machine that was sent people as a door. It is `replaced` until another takes the door's new invitation."""

    number: int  # from 1, in the order of their invitations
    state: Literal["in use", "replaced", "revoked", "erased"]
    token: EndedToken
    erasures_unheard: int


def of(store: Store, door: Door) -> list[DoorMachine]:
    """A door's machines, the earliest first. An invitation under which nobody was sent is left out."""
    with store.reading():
        had = [*ended_tokens.of(store, door.name), *([tokens.as_ended(store, door)] if door.token_hash else [])]
        found = []
        for number, token in enumerate((token for token in had if token.groups_sent), 1):
            unheard = 0 if token.erased_at else holdings.erasures_after(store, token.revision)
            found.append(DoorMachine(number, _state(token, door), token, unheard))
    return found


def _state(token: EndedToken, door: Door) -> Literal["in use", "replaced", "revoked", "erased"]:
    if token.token_hash == door.token_hash:
        return "in use"
    return "erased" if token.erased_at else "revoked" if token.revoked else "replaced"


def chosen(store: Store, door: Door, number: int | None) -> list[DoorMachine]:
    """The machine with this number, or all."""
    found = [machine for machine in of(store, door) if number in (None, machine.number)]
    if number is not None and not found:
        raise RecordError(f"The door {door.name} has had no machine {number}")
    return found


def people_sent(store: Store, door: Door, machines: list[DoorMachine], limit: int = NO_LIMIT) -> Holdings:
    """Everyone still on record whom any of these machines was sent. The look is audited."""
    audit.note(store, f"the people sent to door {door.name} listed")
    deliveries = [
        Delivery(token.invited_at, token.groups_sent, token.groups, token.revision, token.erased_at is not None)
        for token in (machine.token for machine in machines)
    ]
    return holdings.of(store, deliveries, limit)
