"""Decides whose calls a hub takes, and ends tokens.

An invitation's token belongs to the first machine that calls with it. Only a token that the hub remembers having
revoked is told to erase: one that it merely does not know, as after a restore, is just refused.
"""

from dataclasses import replace

from fanlight.core.errors import TokenError
from fanlight.store import audit, doors, ended_tokens
from fanlight.store.accounts import digest
from fanlight.store.database import Store
from fanlight.store.doors import ANY_MACHINE, Door
from fanlight.store.ended_tokens import EndedToken
from fanlight.sync import link, wire


def caller(store: Store, bearer: str) -> Door | EndedToken:
    """The door that has this token, or the record of its revocation."""
    token, secret = link.split_token(bearer)
    machine = digest(secret) if secret else ANY_MACHINE
    if door := doors.with_token(store, token):
        return admit(store, door, machine)
    if not (ended := ended_tokens.find(store, token)):
        raise TokenError("unknown")
    if ended.machine not in (None, machine):  # it was sent nothing, and must not speak for the one that was
        raise TokenError("used")
    if not ended.revoked:
        raise TokenError("replaced")
    return ended


def admit(store: Store, door: Door, machine: str) -> Door:
    """Give the door to this machine if it is the first to come. The door's earlier machines are then revoked."""
    if door.machine is None:
        with store.writing(exclusive=False):
            if (door := doors.hold(store, door)).machine is None:
                doors.save(store, door := _with_its_past(store, replace(door, machine=machine)))
                ended_tokens.revoke_all(store, door.name)
                audit.note(store, f"door {door.name} joined")
    if door.machine != machine:
        raise TokenError("used")
    return door


def _with_its_past(store: Store, door: Door) -> Door:
    """The door, with what the hub knew of this machine if it has been the same door before."""
    past = [each for each in ended_tokens.of(store, door.name) if each.machine == door.machine != ANY_MACHINE]
    for earlier in past:  # there is at most one, since each is deleted here
        sent = earlier.groups_sent | door.groups_sent
        door = replace(door, invited_at=earlier.invited_at, groups_sent=sent, received=earlier.received)
        ended_tokens.delete(store, earlier)
    return door


def as_ended(store: Store, door: Door) -> EndedToken:
    """The record that a door's present token would leave if it ended now."""
    said = door.report
    return EndedToken(
        token_hash=door.token_hash or "",
        door=door.name,
        machine=door.machine,
        invited_at=door.invited_at,
        ended_at=store.clock.now(),
        revoked=False,
        groups=said.groups if said and said.groups is not None else list(door.groups_sent),
        groups_sent=door.groups_sent,
        revision=said.revision if said else None,
        received=door.received,
    )


def end(store: Store, name: str) -> Door:
    """End a door's token, if it has one. Call this in a transaction."""
    if (door := doors.require(store, name, to_change=True)).token_hash:
        ended_tokens.save(store, as_ended(store, door))
    return doors.change(store, name, token_hash=None, groups_sent={})


def revoke(store: Store, name: str, remove: bool = False) -> Door:
    """Shut out each machine that the door has had. A removed door also leaves the lists; its hits and counts stay."""
    with store.writing():
        had_token, door = doors.require(store, name).token_hash, end(store, name)
        ended_tokens.revoke_all(store, door.name)
        if had_token:
            audit.note(store, f"door {door.name} revoked")
        if remove and not door.removed:
            door = doors.change(store, name, removed=True)
            audit.note(store, f"door {door.name} removed")
    return door


def revocation(store: Store, stamp: str) -> wire.Changes:
    """The answer to a revoked door.

    It is an empty gallery, so that the first release, which cannot read `revoked`, erases its people too.
    """
    made, cursor = store.clock.now(), wire.revoked_cursor()
    return wire.Changes(
        stamp=stamp, made=made, clock_trusted=store.clock.trusted, cursor=cursor, afresh=True, revoked=True
    )


def answer_revoked(store: Store, token: EndedToken, request: wire.ChangesRequest | wire.Upload) -> wire.Changes:
    """Tell a revoked machine to erase. When it comes back with that answer's cursor, it has."""
    if isinstance(request, wire.ChangesRequest):
        if request.cursor != wire.revoked_cursor():
            return revocation(store, request.stamp)
        note_erased(store, token)
    raise TokenError("revoked")


def note_erased(store: Store, token: EndedToken) -> None:
    if not token.erased_at:
        with store.writing(exclusive=False):
            ended_tokens.note_erased(store, token)
            audit.note(store, f"door {token.door} says that it has erased the hub's people")
