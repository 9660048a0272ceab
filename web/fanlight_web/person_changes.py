"""A program's changes to one person's record, as a college's records system sends them."""

import datetime
from contextlib import suppress
from typing import Any

from fanlight.attendance import membership
from fanlight.core.errors import RecordError
from fanlight.core.text import fault_in, tidy
from fanlight.gallery import consent
from fanlight.gallery.roster_consent import meaning_of
from fanlight.store import classes, consent_answers, groups, people
from fanlight.store.people import Person
from fanlight.sync import link
from fanlight_web.context import service, store

FIELDS = ("id", "name", "expires", "consent", "classes", "groups")


def change(person: Person, given: Any) -> None:
    """Apply a program's changes to a person, in the transaction that read them.

    A value that is unchanged is not audited.
    """
    if not isinstance(given, dict):
        raise RecordError(f"Send a JSON object, as application/json, with any of {', '.join(FIELDS)}")
    for name in given.keys() - FIELDS:
        raise RecordError(f"{name[:50]!r} cannot be changed here, but only {', '.join(FIELDS)}")
    people.require_own(store(), person.id)
    if "expires" in given and (expires := _day(given["expires"])) != person.expires:
        people.change(store(), person.id, "expires changed", expires=expires)
    if "consent" in given:
        _record_consent(person, _text(given["consent"], "consent"))
    if "classes" in given:
        _set_classes(person, _texts(given["classes"], "classes"))
    if "groups" in given:
        groups.assign(store(), person.id, groups.chosen(store(), _texts(given["groups"], "groups")))
    if "name" in given and (name := _text(given["name"], "name")) != person.name:
        person = people.rename(store(), person.id, "name", name)
    if "id" in given and (new_id := _text(given["id"], "id")) != person.id:
        consent.require_not_barred(store(), new_id)
        people.rename(store(), person.id, "id", new_id)


def _text(value: Any, name: str) -> str:
    if fault := fault_in(tidy(value)) if isinstance(value, str) else "is not text":
        raise RecordError(f"What is given as {name} {fault}")
    return tidy(value)


def _texts(value: Any, name: str) -> list[str]:
    if not isinstance(value, list):
        raise RecordError(f"Give {name} as a list")
    return [_text(each, f"one of the {name}") for each in value]


def _day(value: Any) -> str | None:
    if value is None:
        return None
    with suppress(TypeError, ValueError):
        if (day := datetime.date.fromisoformat(value)).isoformat() == value and 1970 < day.year < 9000:
            return value
    raise RecordError("Give expires as a date, such as 2027-01-31, or as null")


def _record_consent(person: Person, words: str) -> None:
    """Record consent as an import does, so that a nightly job which still says yes undoes no withdrawal."""
    if words == person.consent and person.consent_state != "none":
        return
    meaning = meaning_of(words, consent_answers.listing(store()))
    if meaning is None:
        raise RecordError(
            f"It is not known whether {words!r} means yes. Say yes, no or pending; or, to record new consent in"
            " your own words, POST them to this person's /consent"
        )
    if meaning == "yes":
        consent.give(store(), person.id, words)
    elif meaning == "pending":
        consent.lapse(store(), person.id, words)
    elif person.consented_at:  # someone who is only on a register has nothing to withdraw
        consent.withdraw(store(), person.id, words)


def _set_classes(person: Person, names: list[str]) -> None:
    link.require_own_registers(service().folder)
    of_everyone = [each.name for each in classes.find_all(store()) if each.takes_everyone]
    membership.set_classes(store(), {person.id: [*names, *of_everyone]}, "hand")
